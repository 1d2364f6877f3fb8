#include "tuner/runtime/host_transfers.hpp"

#include <algorithm>

#include "tuner/device/opencl.hpp"

namespace cltune {
namespace {

void map_and_unmap(const cl::CommandQueue& commands, const cl::Buffer& buffer, cl_map_flags flags,
                   std::size_t offset, std::size_t bytes) {
  call_opencl([&] {
    commands.enqueueUnmapMemObject(
        buffer, commands.enqueueMapBuffer(buffer, CL_FALSE, flags, offset, bytes));
  });
}

}  // namespace

std::shared_ptr<std::byte> HostTransfers::allocate_pinned(std::size_t bytes) const {
  return call_opencl([&] {
    const cl::CommandQueue& commands = runtime_->commands();
    const std::size_t size = std::max<std::size_t>(bytes, 1);
    const cl::Buffer buffer(commands.getInfo<CL_QUEUE_CONTEXT>(),
                            CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size);
    void* mapped = commands.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size);
    return std::shared_ptr<std::byte>(
        static_cast<std::byte*>(mapped), [commands, buffer](std::byte* start) {
          clEnqueueUnmapMemObject(commands(), buffer(), start, 0, nullptr, nullptr);
          clFinish(commands());
        });
  });
}

DeviceBuffer HostTransfers::wrap(std::span<std::byte> bytes) const {
  return call_opencl([&] {
    return DeviceBuffer{std::make_shared<cl::Buffer>(
                            runtime_->commands().getInfo<CL_QUEUE_CONTEXT>(),
                            CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes.size(), bytes.data()),
                        bytes.size()};
  });
}

void HostTransfers::write(const DeviceBuffer& buffer, std::span<const std::byte> bytes) const {
  call_opencl([&] {
    runtime_->commands().enqueueWriteBuffer(*buffer.memory, CL_FALSE, 0, bytes.size(),
                                            bytes.data());
  });
}

void HostTransfers::read(const DeviceBuffer& buffer, std::size_t offset,
                         std::span<std::byte> bytes) const {
  call_opencl([&] {
    runtime_->commands().enqueueReadBuffer(*buffer.memory, CL_FALSE, offset, bytes.size(),
                                           bytes.data());
  });
}

void HostTransfers::hand_to_device(const DeviceBuffer& buffer) const {
  map_and_unmap(runtime_->commands(), *buffer.memory, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                buffer.bytes);
}

void HostTransfers::hand_to_host(const DeviceBuffer& buffer, std::size_t offset,
                                 std::size_t bytes) const {
  map_and_unmap(runtime_->commands(), *buffer.memory, CL_MAP_READ, offset, bytes);
}

void HostTransfers::flush() const {
  call_opencl([&] { runtime_->commands().flush(); });
}

}  // namespace cltune
