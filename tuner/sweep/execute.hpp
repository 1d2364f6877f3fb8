#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "tuner/device/device.hpp"
#include "tuner/space/space.hpp"
#include "tuner/sweep/input_data.hpp"

namespace cltune {

struct OutputData {
  /// The part that is used, with the first input's channels and folded dimensions.
  Array array;
  /// Whether the last dimension is of real and imaginary parts.
  bool is_complex = false;
};

struct Executed {
  /// By buffer.
  std::map<std::string, OutputData> outputs;
  /// The kernels' time over all channels, by the device's clock.
  double kernel_ms = 0;
  std::vector<std::string> notes;
};

/// Runs a config in this process, once for each channel of the first input. The inputs are
/// converted to their buffers' types. Throws InputError if they do not fit, and Error if the device
/// fails.
[[nodiscard]] Executed execute(const Device& device, const Space& space, ConfigView config,
                               const NamedInputs& inputs, const std::vector<InputLayout>& layouts);

/// Computes one channel. It gets an array for each of the plan's buffers, fills in the outputs'
/// bytes, and returns the kernels' time.
using ChannelWork = std::function<double(std::vector<Array>& contents)>;

/// As execute(), with `work` in the device's place.
[[nodiscard]] Executed execute_with(const ChannelWork& work, const Space& space, ConfigView config,
                                    const NamedInputs& inputs,
                                    const std::vector<InputLayout>& layouts);

}  // namespace cltune
