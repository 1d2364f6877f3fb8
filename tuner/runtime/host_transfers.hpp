#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "tuner/runtime/runtime.hpp"

namespace cltune {

/// Moves data between the host and a runtime's device without waiting, so that one thread can keep
/// several devices busy. The host's memory must stay as it is until Runtime::finish().
class HostTransfers {
 public:
  /// What the widest OpenCL type needs, and so what kernels may assume of a buffer.
  static constexpr std::size_t kAlignment = 128;

  explicit HostTransfers(Runtime& runtime) : runtime_(&runtime) {}

  /// Host memory that the driver has pinned, so that the device copies it at full speed.
  [[nodiscard]] std::shared_ptr<std::byte> allocate_pinned(std::size_t bytes) const;
  /// A buffer that is the host's memory itself, on a device that shares it.
  [[nodiscard]] DeviceBuffer wrap(std::span<std::byte> bytes) const;

  void write(const DeviceBuffer& buffer, std::span<const std::byte> bytes) const;
  void read(const DeviceBuffer& buffer, std::size_t offset, std::span<std::byte> bytes) const;
  // Their equals for a wrapped buffer. They copy nothing unless the driver keeps a copy.
  void hand_to_device(const DeviceBuffer& buffer) const;
  void hand_to_host(const DeviceBuffer& buffer, std::size_t offset, std::size_t bytes) const;

  /// Lets the device start on what is enqueued.
  void flush() const;

 private:
  Runtime* runtime_;
};

}  // namespace cltune
