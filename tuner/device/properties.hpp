#pragma once

#include <string>

#include "tuner/device/opencl.hpp"

namespace cltune {

[[nodiscard]] Target read_target(const cl::Platform& platform, const cl::Device& device);

/// "host" for anything that runs on the CPU, else the PCI address or UUID if the driver tells one.
[[nodiscard]] std::string hardware_of(const cl::Device& device, const Target& target, int index);

[[nodiscard]] bool shares_host_memory(const cl::Device& device);

}  // namespace cltune
