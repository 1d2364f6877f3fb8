#pragma once

#include <vector>

#include "tuner/device/opencl.hpp"
#include "tuner/runtime/image.hpp"
#include "tuner/runtime/runtime.hpp"

namespace cltune {

/// Throws Error if their number is wrong, and OpenClError naming one that the kernel refuses.
void set_arguments(cl::Kernel& kernel, const Launch& launch, Samplers& samplers,
                   const std::vector<DeviceBuffer>& buffers);

}  // namespace cltune
