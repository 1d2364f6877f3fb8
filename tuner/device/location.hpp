#pragma once

#include <string>

#include "tuner/device/opencl.hpp"

namespace cltune {

// What identifies a device to tools outside OpenCL, in the forms that Device holds.

[[nodiscard]] std::string read_pci_address(const cl::Device& device);
[[nodiscard]] std::string read_uuid(const cl::Device& device);

}  // namespace cltune
