#include "tuner/runtime/kernel_arguments.hpp"

#include "tuner/support/text.hpp"

namespace cltune {
namespace {

void set_argument(cl::Kernel& kernel, cl_uint place, const Argument& argument, Samplers& samplers,
                  const std::vector<DeviceBuffer>& buffers) {
  switch (argument.kind) {
    case Argument::Kind::value:
      kernel.setArg(place, argument.scalar.size(), argument.scalar.data());
      break;
    case Argument::Kind::buffer: {
      const DeviceBuffer& buffer = buffers.at(argument.buffer);
      buffer.image ? kernel.setArg(place, buffer.image->memory)
                   : kernel.setArg(place, *buffer.memory);
      break;
    }
    case Argument::Kind::local:
      kernel.setArg(place, cl::Local(argument.local_bytes));
      break;
    case Argument::Kind::sampler:
      kernel.setArg(place, samplers.get(kernel.getInfo<CL_KERNEL_CONTEXT>(), argument.sampler));
      break;
    case Argument::Kind::null:
      kernel.setArg(place, cl::Buffer());
      break;
  }
}

}  // namespace

void set_arguments(cl::Kernel& kernel, const Launch& launch, Samplers& samplers,
                   const std::vector<DeviceBuffer>& buffers) {
  const cl_uint expected = kernel.getInfo<CL_KERNEL_NUM_ARGS>();
  if (expected != launch.arguments.size()) {
    throw Error("the kernel {} takes {}, but its launch gives {}", launch.kernel,
                count_of(expected, "argument"), launch.arguments.size());
  }
  for (cl_uint i = 0; i < expected; ++i) {
    try {
      set_argument(kernel, i, launch.arguments[i], samplers, buffers);
    } catch (const cl::Error& error) {
      throw OpenClError(fmt::format("setting argument {} of {}", i + 1, launch.kernel),
                        error.err());
    }
  }
}

}  // namespace cltune
