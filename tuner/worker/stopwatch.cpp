#include "tuner/worker/stopwatch.hpp"

#include "tuner/support/clock.hpp"

namespace cltune {

double Stopwatch::time_ms(const std::function<void()>& restore,
                          const std::function<Execution()>& enqueue) {
  // A busy machine can delay many runs in a row, so the device's clock always gets another chance.
  const auto start = std::chrono::steady_clock::now();
  for (int doubts = 1;; ++doubts) {
    restore();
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
    // Once the clocks have agreed, a gap is far more likely the host's own delay. Without an
    // eviction, the cost of a launch may dwarf a run.
    has_agreed_ = has_agreed_ || (!too_long && 4 * both_ms > host_ms);
    const double delay_ms = has_agreed_ || !eviction ? 20 : 0.2;
    const bool too_short = run_ms <= 0 || host_ms > 10 * both_ms + delay_ms;
    if (!too_long && !too_short && (has_agreed_ || !uses_host_clock_)) {
      uses_host_clock_ = false;
      return run_ms;
    }
    if (uses_host_clock_ || (doubts >= kLeastDoubts && seconds_since(start) > kPatienceSeconds))
      break;
  }
  uses_host_clock_ = true;
  restore();
  harness_.evict_caches();
  runtime_.finish();
  return milliseconds_of([&] { enqueue().wait(); });
}

}  // namespace cltune
