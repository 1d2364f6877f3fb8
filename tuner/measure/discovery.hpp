#pragma once

#include <string>
#include <vector>

#include "tuner/device/device.hpp"

namespace cltune {

struct Discovery {
  std::vector<Device> devices;
  /// Drivers that failed, and drivers that were used without being registered.
  std::vector<std::string> notes;
};

/// Asks each driver in a worker of its own, so that one that crashes or hangs hides no other.
[[nodiscard]] Discovery discover_devices();

/// Intel's FPGA emulator where scripts/install-fpga-emulator puts it, or in $CLTUNE_FPGA_EMULATOR.
[[nodiscard]] Discovery discover_fpga_emulator();

}  // namespace cltune
