#include "tuner/worker/meter_job.hpp"

namespace cltune {

MeterReadings take_readings(const Device& device, const Metering& metering,
                            const std::vector<RunMany>& candidates, TunerLink& link) {
  if (metering.rounds == 0) return {};
  // Waiting for the meter counts against no candidate.
  link.work_on(std::nullopt);
  link.report_running();
  FoundMeter found;
  try {
    found = find_meter(device, metering.choice);
  } catch (const Error& error) {
    found.why_not = error.what();
  }
  if (!found.meter) return {.fault = found.why_not};

  MeterReadings readings{.loads = std::vector<std::vector<Load>>(candidates.size())};
  try {
    if (metering.measures_idle) readings.idle_w = measure_idle_w(*found.meter, [] {});
    for (std::size_t round = 0; round < metering.rounds; ++round) {
      for (std::size_t turn = 0; turn < candidates.size(); ++turn) {
        // A chip takes more as it warms, so no candidate may always come last.
        const std::size_t i = round % 2 == 0 ? turn : candidates.size() - 1 - turn;
        link.work_on(i);
        readings.loads[i].push_back(
            measure_load(*found.meter, metering.effort, [&](std::size_t runs) {
              link.report_running();
              candidates[i](runs);
            }));
      }
    }
  } catch (const MeterError& error) {
    return {.fault = error.what()};
  }
  return readings;
}

}  // namespace cltune
