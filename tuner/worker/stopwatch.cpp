#include "tuner/worker/stopwatch.hpp"

#include "tuner/support/clock.hpp"

namespace cltune {

double Stopwatch::time_ms(const std::function<Execution()>& enqueue) {
  while (!uses_host_clock()) {
    runtime_.finish();
    std::optional<Execution> eviction;
    Execution run;
    const double host_ms = milliseconds_of([&] {
      eviction = harness_.evict_caches();
      run = enqueue();
      run.wait();
    });
    const double run_ms = run.elapsed_ms();
    const double both_ms = Execution{eviction.value_or(run).first, run.last}.elapsed_ms();
    const bool too_long = std::max(run_ms, both_ms) > 1.05 * host_ms + 0.01;
    const bool too_short = run_ms <= 0 || host_ms > 10 * both_ms + 20;
    if (!too_long && !too_short) {
      doubts_ = 0;
      return run_ms;
    }
    ++doubts_;
  }
  harness_.evict_caches();
  runtime_.finish();
  return milliseconds_of([&] { enqueue().wait(); });
}

}  // namespace cltune
