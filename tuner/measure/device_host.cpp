#include "tuner/measure/device_host.hpp"

#include "tuner/energy/meter.hpp"
#include "tuner/measure/worker_pool.hpp"

namespace cltune {

std::unique_ptr<JobRunner> open_runner(const Device& device, std::size_t jobs) {
  if (device.placement.host) return device.placement.host->open(device, jobs);
  return std::make_unique<WorkerPool>(device, jobs);
}

MeterFacts meter_facts_of(const Device& device, const MeterChoice& choice) {
  if (device.placement.host) return device.placement.host->meter_of(device, choice);
  const FoundMeter found = find_meter(device, choice);
  if (found.meter) return {found.meter->name(), found.meter->is_shared()};
  return {.why_not = found.why_not.empty() ? "none was found" : found.why_not};
}

}  // namespace cltune
