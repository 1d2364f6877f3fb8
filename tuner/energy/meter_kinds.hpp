#pragma once

#include <string>

#include "tuner/energy/meter.hpp"

namespace cltune {

// Each gives the device's meter of one kind, or the reason why there is none. They throw MeterError
// for a meter that is there and cannot be read.

[[nodiscard]] FoundMeter find_nvml_meter(const Device& device);
[[nodiscard]] FoundMeter find_rapl_meter(const Device& device);
[[nodiscard]] FoundMeter find_hwmon_meter(const Device& device);
[[nodiscard]] FoundMeter find_battery_meter(const Device& device);

/// Tries the command once. It may take `timeout_s` over each reading. Throws MeterError.
[[nodiscard]] std::unique_ptr<Meter> open_command_meter(const Device& device,
                                                        const std::string& command,
                                                        double timeout_s = 10);

/// Intel's integrated graphics always have this address.
[[nodiscard]] inline bool is_intel_integrated_gpu(const Device& device) {
  return device.target.vendor == "intel" && device.pci_address == "0000:00:02.0";
}

}  // namespace cltune
