#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include "tuner/device/device.hpp"
#include "tuner/device/opencl_error.hpp"

namespace cltune {

/// Throws Error if this process does not see the device.
[[nodiscard]] cl::Device open_device(const Device& device);

/// Runs `action`, turning the bindings' exceptions into ours.
template <typename Action>
decltype(auto) call_opencl(const Action& action) {
  try {
    return action();
  } catch (const cl::Error& error) {
    throw OpenClError(error.what(), error.err());
  }
}

}  // namespace cltune
