#pragma once

#include <array>
#include <map>
#include <tuple>

#include "tuner/device/opencl.hpp"
#include "tuner/space/plan.hpp"

namespace cltune {

/// An OpenCL image whose pixels, row by row, are the elements of a buffer's plan.
struct DeviceImage {
  /// Throws Error if the device cannot hold it.
  DeviceImage(const cl::Context& context, const cl::Device& device, const BufferPlan& plan);

  void copy_from(const cl::Buffer& buffer, const cl::CommandQueue& commands) const;
  void copy_to(const cl::Buffer& buffer, const cl::CommandQueue& commands) const;

  cl::Memory memory;
  /// Width, height and depth.
  std::array<std::size_t, 3> sides{1, 1, 1};
};

/// Keeps samplers alive, which a kernel does not do for its arguments.
class Samplers {
 public:
  [[nodiscard]] const cl::Sampler& get(const cl::Context& context, const Sampler& wanted);

 private:
  std::map<std::tuple<Sampler::Addressing, bool, bool>, cl::Sampler> made_;
};

}  // namespace cltune
