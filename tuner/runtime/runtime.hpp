#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "tuner/device/device.hpp"
#include "tuner/device/opencl_error.hpp"
#include "tuner/runtime/kernel_usage.hpp"
#include "tuner/space/plan.hpp"

// NOLINTBEGIN(readability-identifier-naming): keeps OpenCL's large header out of our callers.
namespace cl {
class Buffer;
class CommandQueue;
class Event;
}  // namespace cl
// NOLINTEND(readability-identifier-naming)

namespace cltune {

/// The compiler refused a program. The message is its log.
class BuildError : public Error {
 public:
  using Error::Error;
};

struct DeviceImage;

/// Device memory. Copies refer to the same memory.
struct DeviceBuffer {
  std::shared_ptr<cl::Buffer> memory;
  std::size_t bytes = 0;
  /// What kernels get in place of the memory, if it is set.
  std::shared_ptr<DeviceImage> image;
};

/// A program built for one device, with its kernels.
struct BuiltKernels;
using BuiltProgram = std::shared_ptr<BuiltKernels>;

/// A launch with a kernel of its own, whose arguments are set. Its buffers must outlive it.
struct BoundKernel;
using BoundLaunch = std::shared_ptr<const BoundKernel>;

/// Launches that have been enqueued.
struct Execution {
  std::shared_ptr<cl::Event> first;
  std::shared_ptr<cl::Event> last;

  [[nodiscard]] bool has_started() const;
  void wait() const;
  /// From the start of the first launch to the end of the last, by the device's clock.
  [[nodiscard]] double elapsed_ms() const;
};

/// Executes plans on one device, in order, on buffers that the caller owns. Throws OpenClError.
class Runtime {
 public:
  explicit Runtime(const Device& device);
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  [[nodiscard]] const Target& target() const { return target_; }
  [[nodiscard]] const Device& device() const;

  /// By way of a binary where prebuilt.hpp says so. Throws BuildError and MissingBinary.
  [[nodiscard]] BuiltProgram build(const Program& program);
  /// With the driver's own compiler, and the text as it is. Throws BuildError.
  [[nodiscard]] BuiltProgram compile(const Program& program);

  /// From a binary for this device. On an FPGA this programs the chip.
  [[nodiscard]] BuiltProgram load(const std::string& binary, const std::string& options = "");
  /// What load() takes. Empty if the driver gives none.
  [[nodiscard]] static std::string binary_of(const BuiltProgram& program);

  /// The most that any of the launches' kernels uses.
  [[nodiscard]] KernelUsage usage(const BuiltProgram& program, const std::vector<Launch>& launches);

  /// `buffers` has one entry for each of the plan's. There must be at least one launch.
  Execution enqueue(const BuiltProgram& program, const std::vector<Launch>& launches,
                    const std::vector<DeviceBuffer>& buffers);

  [[nodiscard]] static BoundLaunch bind(const BuiltProgram& program, const Launch& launch,
                                        const std::vector<DeviceBuffer>& buffers);
  /// There must be at least one launch.
  Execution enqueue(std::span<const BoundLaunch> launches);
  /// Enqueues with the least work for the host, and waits. Earlier commands must have finished.
  void run_untimed(std::span<const BoundLaunch> launches);

  [[nodiscard]] DeviceBuffer allocate(std::size_t bytes);
  /// A part of `whole`, which must outlive it. The offset must suit the device's alignment.
  [[nodiscard]] static DeviceBuffer slice(const DeviceBuffer& whole, std::size_t offset,
                                          std::size_t bytes);

  // These two wait; the next two do not.
  void write(const DeviceBuffer& buffer, std::span<const std::byte> bytes);
  void read(const DeviceBuffer& buffer, std::size_t offset, std::span<std::byte> bytes);
  /// The buffer's size must be a multiple of 128.
  void fill(const DeviceBuffer& buffer, std::uint16_t pattern);
  void copy(const DeviceBuffer& from, const DeviceBuffer& to);

  /// Gives the buffer an image if its plan asks for one.
  void attach_image(DeviceBuffer& buffer, const BufferPlan& plan);
  // These copy between a buffer's memory and its image, if it has one. They do not wait.
  void copy_to_image(const DeviceBuffer& buffer);
  void copy_from_image(const DeviceBuffer& buffer);

  void finish();

 private:
  friend class HostTransfers;
  [[nodiscard]] const cl::CommandQueue& commands() const;

  struct Queue;
  Target target_;
  std::unique_ptr<Queue> queue_;
};

}  // namespace cltune
