#include "tuner/runtime/runtime.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <set>

#include "tuner/device/opencl.hpp"
#include "tuner/runtime/image.hpp"
#include "tuner/runtime/kernel_arguments.hpp"
#include "tuner/runtime/prebuilt.hpp"
#include "tuner/runtime/profile_rules.hpp"
#include "tuner/space/source.hpp"
#include "tuner/support/text.hpp"

namespace cltune {

struct BuiltKernels {
  cl::Program program;
  std::map<std::string, cl::Kernel> kernels;
  Samplers samplers;
  Target target;
};

struct BoundKernel {
  /// Holds the samplers.
  BuiltProgram program;
  cl::Kernel kernel;
  cl::NDRange global;
  cl::NDRange local;

  void enqueue(const cl::CommandQueue& commands, cl::Event* event) const {
    commands.enqueueNDRangeKernel(kernel, cl::NullRange, global, local, nullptr, event);
  }
};

struct Runtime::Queue {
  cl::Device device;
  cl::Context context;
  cl::CommandQueue commands;
  /// Without profiling. Made when it is first needed.
  cl::CommandQueue untimed;
  Device described;
};

namespace {

cl::NDRange range_of(const std::vector<std::size_t>& sizes) {
  switch (sizes.size()) {
    case 0:
      return cl::NullRange;
    case 1:
      return {sizes[0]};
    case 2:
      return {sizes[0], sizes[1]};
    default:
      return {sizes[0], sizes[1], sizes[2]};
  }
}

cl::Kernel& kernel_named(BuiltKernels& built, const std::string& name) {
  if (const auto found = built.kernels.find(name); found != built.kernels.end()) {
    return found->second;
  }
  try {
    return built.kernels.emplace(name, cl::Kernel(built.program, name.c_str())).first->second;
  } catch (const cl::Error& error) {
    if (error.err() != CL_INVALID_KERNEL_NAME) throw;
    throw BuildError("the source has no kernel \"{}\"{}", name,
                     suggest(name, split(built.program.getInfo<CL_PROGRAM_KERNEL_NAMES>(), ';')));
  }
}

/// Only the first and the last launch get an event, since each costs time on NVIDIA's GPUs.
Execution enqueue_timed(const cl::CommandQueue& commands, const auto& launches,
                        const auto& enqueue_one) {
  return call_opencl([&] {
    Execution execution;
    for (const auto& launch : launches) {
      const bool is_timed = &launch == &launches.front() || &launch == &launches.back();
      execution.last = is_timed ? std::make_shared<cl::Event>() : nullptr;
      if (!execution.first) execution.first = execution.last;
      enqueue_one(launch, execution.last.get());
    }
    commands.flush();
    return execution;
  });
}

template <typename Number>
std::optional<double> kernel_figure(const cl::Kernel& kernel, const cl::Device& device,
                                    cl_kernel_work_group_info name) {
  Number number = 0;
  const cl_int status =
      clGetKernelWorkGroupInfo(kernel(), device(), name, sizeof number, &number, nullptr);
  return status == CL_SUCCESS ? std::optional(static_cast<double>(number)) : std::nullopt;
}

KernelUsage queried_usage(const cl::Kernel& kernel, const cl::Device& device,
                          const Target& target) {
  // Of cl_intel_required_subgroup_size. It counts a whole hardware thread's bytes.
  constexpr cl_kernel_work_group_info kIntelSpillSize = 0x4109;
  KernelUsage usage{.local_bytes =
                        kernel_figure<cl_ulong>(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE)};
  // NVIDIA answers 0, and PoCL a constant.
  if (target.runtime != "nvidia" && target.runtime != "pocl") {
    usage.private_bytes = kernel_figure<cl_ulong>(kernel, device, CL_KERNEL_PRIVATE_MEM_SIZE);
  }
  if (target.runtime == "intel" && target.type == "gpu") {
    const auto spilled = kernel_figure<cl_ulong>(kernel, device, kIntelSpillSize);
    const auto lanes =
        kernel_figure<std::size_t>(kernel, device, CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE);
    if (spilled) usage.spilled_bytes = *spilled / std::max(1.0, lanes.value_or(1));
  }
  return usage;
}

}  // namespace

bool Execution::has_started() const {
  return call_opencl([&] { return first->getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(); }) <=
         CL_RUNNING;
}

void Execution::wait() const {
  call_opencl([&] { last->wait(); });
}

double Execution::elapsed_ms() const {
  return call_opencl([&] {
    const cl_ulong start = first->getProfilingInfo<CL_PROFILING_COMMAND_START>();
    const cl_ulong end = last->getProfilingInfo<CL_PROFILING_COMMAND_END>();
    return static_cast<double>(static_cast<std::int64_t>(end - start)) / 1e6;
  });
}

Runtime::Runtime(const Device& device) : target_(device.target) {
  call_opencl([&] {
    const cl::Device opened = open_device(device);
    const cl::Context context(opened);
    queue_ = std::make_unique<Queue>(
        Queue{opened, context, cl::CommandQueue(context, opened, CL_QUEUE_PROFILING_ENABLE)});
    queue_->described = device;
  });
}

Runtime::~Runtime() = default;

const Device& Runtime::device() const {
  return queue_->described;
}

BuiltProgram Runtime::build(const Program& program) {
  const Device& device = queue_->described;
  if (builds_directly(device)) return compile(program);
  const Program held = within_profile(program, target_);
  const std::string binary = obtain_binary(device, held, [&] { return binary_of(compile(held)); });
  try {
    return load(binary, held.options + (target_.runtime == "nvidia" ? " -cl-nv-verbose" : ""));
  } catch (const OpenClError& error) {
    throw MissingBinary(explain_refused_binary(device, held, error.what()));
  }
}

BuiltProgram Runtime::compile(const Program& program) {
  return call_opencl([&] {
    auto built = std::make_shared<BuiltKernels>(BuiltKernels{.target = target_});
    built->program = cl::Program(queue_->context, program.text());
    const std::string options =
        program.options + (target_.runtime == "nvidia" ? " -cl-nv-verbose" : "");
    try {
      built->program.build({queue_->device}, options.c_str());
    } catch (const cl::BuildError& error) {
      const OpenClError cause(error.what(), error.err());
      if (cause.is_lack_of_memory()) throw;
      const auto logs = error.getBuildLog();
      const std::string log(logs.empty() ? "" : trim(logs.front().second));
      throw BuildError(log.empty() ? cause.what() : with_file_names(log, program.source));
    }
    return built;
  });
}

BuiltProgram Runtime::load(const std::string& binary, const std::string& options) {
  return call_opencl([&] {
    auto built = std::make_shared<BuiltKernels>(BuiltKernels{.target = target_});
    built->program = cl::Program(queue_->context, {queue_->device},
                                 cl::Program::Binaries{{binary.begin(), binary.end()}});
    built->program.build({queue_->device}, options.c_str());
    return built;
  });
}

std::string Runtime::binary_of(const BuiltProgram& program) {
  const auto all = call_opencl([&] { return program->program.getInfo<CL_PROGRAM_BINARIES>(); });
  return all.empty() ? "" : std::string(all.front().begin(), all.front().end());
}

KernelUsage Runtime::usage(const BuiltProgram& program, const std::vector<Launch>& launches) {
  return call_opencl([&] {
    const std::string log =
        target_.runtime == "nvidia"
            ? program->program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(queue_->device)
            : "";
    KernelUsage most;
    std::set<std::string> seen;
    for (const Launch& launch : launches) {
      if (!seen.insert(launch.kernel).second) continue;
      most.include(queried_usage(kernel_named(*program, launch.kernel), queue_->device, target_));
      most.include(read_nvidia_usage(log, launch.kernel));
    }
    return most;
  });
}

Execution Runtime::enqueue(const BuiltProgram& program, const std::vector<Launch>& launches,
                           const std::vector<DeviceBuffer>& buffers) {
  return enqueue_timed(queue_->commands, launches, [&](const Launch& launch, cl::Event* event) {
    cl::Kernel& kernel = kernel_named(*program, launch.kernel);
    set_arguments(kernel, launch, program->samplers, buffers);
    check_against_profile(kernel, launch, buffers, program->target);
    queue_->commands.enqueueNDRangeKernel(kernel, cl::NullRange, range_of(launch.global),
                                          range_of(launch.local), nullptr, event);
  });
}

BoundLaunch Runtime::bind(const BuiltProgram& program, const Launch& launch,
                          const std::vector<DeviceBuffer>& buffers) {
  return call_opencl([&] {
    cl::Kernel kernel(program->program, launch.kernel.c_str());
    set_arguments(kernel, launch, program->samplers, buffers);
    check_against_profile(kernel, launch, buffers, program->target);
    return std::make_shared<const BoundKernel>(
        BoundKernel{program, kernel, range_of(launch.global), range_of(launch.local)});
  });
}

Execution Runtime::enqueue(std::span<const BoundLaunch> launches) {
  return enqueue_timed(queue_->commands, launches,
                       [&](const BoundLaunch& launch, cl::Event* event) {
                         launch->enqueue(queue_->commands, event);
                       });
}

void Runtime::run_untimed(std::span<const BoundLaunch> launches) {
  call_opencl([&] {
    cl::CommandQueue& commands = queue_->untimed;
    if (commands() == nullptr) commands = cl::CommandQueue(queue_->context, queue_->device);
    std::size_t count = 0;
    for (const BoundLaunch& launch : launches) {
      launch->enqueue(commands, nullptr);
      // The device starts at once and stays fed, for the price of a few flushes.
      if (std::has_single_bit(++count)) commands.flush();
    }
    commands.finish();
  });
}

DeviceBuffer Runtime::allocate(std::size_t bytes) {
  return call_opencl([&] {
    // OpenCL has no empty buffers.
    const std::size_t size = std::max<std::size_t>(bytes, 1);
    return DeviceBuffer{std::make_shared<cl::Buffer>(queue_->context, CL_MEM_READ_WRITE, size),
                        bytes};
  });
}

DeviceBuffer Runtime::slice(const DeviceBuffer& whole, std::size_t offset, std::size_t bytes) {
  return call_opencl([&] {
    const cl_buffer_region region{offset, std::max<std::size_t>(bytes, 1)};
    return DeviceBuffer{std::make_shared<cl::Buffer>(whole.memory->createSubBuffer(
                            CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region)),
                        bytes};
  });
}

void Runtime::write(const DeviceBuffer& buffer, std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  call_opencl([&] {
    queue_->commands.enqueueWriteBuffer(*buffer.memory, CL_TRUE, 0, bytes.size(), bytes.data());
  });
}

void Runtime::read(const DeviceBuffer& buffer, std::size_t offset, std::span<std::byte> bytes) {
  if (bytes.empty()) return;
  call_opencl([&] {
    queue_->commands.enqueueReadBuffer(*buffer.memory, CL_TRUE, offset, bytes.size(), bytes.data());
  });
}

void Runtime::fill(const DeviceBuffer& buffer, std::uint16_t pattern) {
  // Runtimes fill one pattern at a time, so a wide one is quicker.
  std::array<std::uint16_t, 8> wide{};
  wide.fill(pattern);
  call_opencl([&] { queue_->commands.enqueueFillBuffer(*buffer.memory, wide, 0, buffer.bytes); });
}

void Runtime::copy(const DeviceBuffer& from, const DeviceBuffer& to) {
  if (from.bytes == 0) return;
  call_opencl(
      [&] { queue_->commands.enqueueCopyBuffer(*from.memory, *to.memory, 0, 0, from.bytes); });
}

void Runtime::attach_image(DeviceBuffer& buffer, const BufferPlan& plan) {
  if (plan.image.channels == 0) return;
  if (!target_.images && !target_.imposed_profile.empty()) {
    throw Error("\"{}\" is an image, and the profile has none", plan.name);
  }
  buffer.image = call_opencl(
      [&] { return std::make_shared<DeviceImage>(queue_->context, queue_->device, plan); });
}

void Runtime::copy_to_image(const DeviceBuffer& buffer) {
  if (buffer.image) call_opencl([&] { buffer.image->copy_from(*buffer.memory, queue_->commands); });
}

void Runtime::copy_from_image(const DeviceBuffer& buffer) {
  if (buffer.image) call_opencl([&] { buffer.image->copy_to(*buffer.memory, queue_->commands); });
}

const cl::CommandQueue& Runtime::commands() const {
  return queue_->commands;
}

void Runtime::finish() {
  call_opencl([&] { queue_->commands.finish(); });
}

}  // namespace cltune
