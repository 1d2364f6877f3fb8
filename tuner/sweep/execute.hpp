#pragma once

#include <vector>

#include "tuner/device/device.hpp"
#include "tuner/space/plan.hpp"
#include "tuner/sweep/data_case.hpp"

namespace cltune {

struct Executed {
  /// The plan's first output, with the first input's channels if that has any.
  Array output;
  /// The kernels' time over all channels, by the device's clock.
  double kernel_ms = 0;
};

/// Runs a plan in this process, once for each channel of the first input. The inputs are converted
/// to their buffers' types. Throws InputError if they do not fit, and Error if the device fails.
[[nodiscard]] Executed execute(const Device& device, const Plan& plan,
                               const std::vector<InputData>& inputs);

}  // namespace cltune
