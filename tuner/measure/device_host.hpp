#pragma once

#include "tuner/device/device.hpp"
#include "tuner/measure/job_runner.hpp"

namespace cltune {

/// What find_meter() gives, without the meter itself.
struct MeterFacts {
  std::string name;
  bool is_shared = false;
  /// Empty if there is one.
  std::string why_not;
};

/// Another rank, through which its devices are reached.
class DeviceHost {
 public:
  virtual ~DeviceHost() = default;
  [[nodiscard]] virtual std::unique_ptr<JobRunner> open(const Device& device, std::size_t jobs) = 0;
  [[nodiscard]] virtual MeterFacts meter_of(const Device& device, const MeterChoice& choice) = 0;
};

// These two ask the device's host, if it has one.
[[nodiscard]] std::unique_ptr<JobRunner> open_runner(const Device& device, std::size_t jobs);
/// Throws InputError if the user's command does not work.
[[nodiscard]] MeterFacts meter_facts_of(const Device& device, const MeterChoice& choice);

}  // namespace cltune
