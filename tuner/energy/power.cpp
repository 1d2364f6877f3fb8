#include "tuner/energy/power.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/energy/meter_sampler.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

/// Long enough to hide the wait between batches, and short enough to stop soon.
constexpr double kBatchSeconds = 0.025;

struct RunBatch {
  double start_s = 0;
  double end_s = 0;
  double runs = 0;
};

/// The user knows better how long a meter of theirs averages.
double meter_lag_s(const MeterTraits& traits) {
  const std::string text = environment_variable("CLTUNE_METER_LAG_MS");
  if (text.empty()) return traits.lag_s;
  const std::optional<std::int64_t> lag_ms = parse_integer(text);
  if (!lag_ms || *lag_ms < 0 || *lag_ms > 600'000) {
    throw MeterError("CLTUNE_METER_LAG_MS is \"{}\"; it takes milliseconds, up to 600000", text);
  }
  return static_cast<double>(*lag_ms) / 1e3;
}

WindowDemand demand_of(const MeterTraits& traits, Effort effort) {
  const bool careful = effort == Effort::careful;
  const double lag_s = meter_lag_s(traits);
  return {.counts_energy = traits.counts_energy,
          .settle_s = careful ? lag_s + std::min(2 * lag_s, 1.0) : lag_s,
          .shortest_s = traits.window_s * (careful ? 2.5 : 1),
          .periods = careful ? 10U : 4U,
          .enough_s = careful ? 8.0 : 2.0,
          .drift = careful ? 0.03 : 0.05};
}

double checked_w(const Meter& meter, double watts, bool may_be_zero) {
  constexpr double kMostWatts = 1e5;
  if (watts < kMostWatts && (watts > 0 || (watts == 0 && may_be_zero))) return watts;
  throw MeterError("the meter \"{}\" shows {:g} W, which cannot be true{}", meter.name(), watts,
                   watts > 0 ? "; is its unit right?" : "");
}

/// Of the batches that reach into the window.
double mean_run_ms(const std::vector<RunBatch>& batches, double start_s) {
  const auto first =
      std::ranges::lower_bound(batches.begin(), batches.end() - 1, start_s, {}, &RunBatch::end_s);
  double runs = 0;
  for (auto batch = first; batch != batches.end(); ++batch) runs += batch->runs;
  return 1e3 * (batches.back().end_s - first->start_s) / runs;
}

}  // namespace

Load measure_load(Meter& meter, Effort effort, const std::function<void(std::size_t runs)>& run) {
  const WindowDemand usual = demand_of(meter.traits(), effort);
  MeterSampler sampler(meter);
  std::vector<RunBatch> batches;
  for (double runs = 1;;) {
    const double start_s = sampler.seconds();
    run(static_cast<std::size_t>(runs));
    batches.push_back({start_s, sampler.seconds(), runs});
    const double run_s = std::max((batches.back().end_s - start_s) / runs, 1e-9);

    WindowDemand demand = usual;
    // The phases of a long run are not drift, and all of them count.
    if (run_s > 4 * kBatchSeconds) {
      demand.drift = 1;
      demand.shortest_s = std::max(demand.shortest_s, 0.9 * run_s);
    }
    if (const std::optional<PowerWindow> window = sampler.window(demand)) {
      return {checked_w(meter, window->power_w, false), mean_run_ms(batches, window->start_s)};
    }
    runs = std::min(std::ceil(kBatchSeconds / run_s), 8 * runs);
  }
}

double measure_idle_w(Meter& meter, const std::function<void()>& while_waiting) {
  const MeterTraits traits = meter.traits();
  // Power falls more slowly than it rises, and is then quiet.
  WindowDemand demand = demand_of(traits, Effort::glance);
  demand.settle_s = demand_of(traits, Effort::careful).settle_s;
  demand.drift = 0.02;
  MeterSampler sampler(meter);
  while (true) {
    while_waiting();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    if (const std::optional<PowerWindow> window = sampler.window(demand)) {
      return checked_w(meter, window->power_w, traits.may_rest);
    }
  }
}

}  // namespace cltune
