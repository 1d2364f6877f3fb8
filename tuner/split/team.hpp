#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "tuner/runtime/host_transfers.hpp"
#include "tuner/split/bands.hpp"

namespace cltune {

/// Loads these devices' drivers into this process, and no other. Has no effect after the first
/// OpenCL call.
void load_only_drivers_of(const std::vector<Device>& devices);

/// Devices that work at once, in this process, on one job in the host's memory.
///
/// That memory is pinned by the first device that has to copy it. A CPU reads it in place, and the
/// CPU with the most rows also writes it in place.
class Team {
 public:
  /// `banded` has the places of the buffers that are cut. A device is opened when it is needed.
  Team(std::vector<Device> devices, std::vector<BufferPlan> buffers,
       std::vector<std::size_t> banded);
  ~Team();
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  /// The whole of an input or output.
  [[nodiscard]] std::span<std::byte> memory(std::size_t place) const;

  /// Builds and allocates all that the bands need, and returns a number for run(). The inputs that
  /// are not cut go to the devices now.
  [[nodiscard]] std::size_t prepare(const std::vector<Band>& bands);
  /// From the inputs in memory() to the outputs there.
  void run(std::size_t job);
  /// The longest time that a device's kernels took in the job's last run, by its own clock.
  [[nodiscard]] double kernel_ms(std::size_t job) const;
  /// Frees the jobs, and keeps their programs.
  void forget_jobs() { jobs_.clear(); }

 private:
  struct Member {
    explicit Member(const Device& device) : runtime(device), transfers(runtime) {}

    Runtime runtime;
    HostTransfers transfers;
    std::map<std::string, BuiltProgram> programs;
    /// By place. Jobs run in turn, so they share the memory that they copy to and from.
    std::map<std::size_t, DeviceBuffer> shared;
  };

  /// Between a band's buffer, from `offset` on, and the host.
  struct Transfer {
    std::size_t place = 0;
    std::size_t offset = 0;
    std::span<std::byte> host;
    bool is_in_place = false;
  };

  /// Rows that wait until the device that works in place has written its halo over their home.
  struct Seam {
    std::shared_ptr<std::byte> held;
    std::span<std::byte> home;
  };

  struct Task {
    std::size_t device = 0;
    std::vector<Seam> seams;
    std::vector<DeviceBuffer> buffers;
    std::vector<BoundLaunch> launches;
    std::vector<Transfer> inputs;
    std::vector<Transfer> outputs;
    Execution execution;
  };

  [[nodiscard]] Member& member(std::size_t device);
  [[nodiscard]] std::shared_ptr<std::byte> allocate_host(std::size_t bytes);
  [[nodiscard]] std::span<std::byte> window(const Band& band, std::size_t place) const;
  [[nodiscard]] bool can_wrap(const Band& band, std::size_t place) const;
  [[nodiscard]] DeviceBuffer band_buffer(const Band& band, std::size_t place, bool is_in_place);
  [[nodiscard]] Task prepare_task(const Band& band, const Band* resident);
  void plan_output(const Band& band, std::size_t place, const Band* resident, Task& task);
  void start(Task& task);

  std::vector<Device> devices_;
  std::vector<BufferPlan> buffers_;
  std::vector<std::size_t> banded_;
  /// The device that pins the host's memory; their count if none does.
  std::size_t pinner_ = 0;
  // Buffers and jobs may lie in this memory, so it is declared before them.
  std::vector<std::shared_ptr<std::byte>> memory_;
  std::vector<std::unique_ptr<Member>> members_;
  std::vector<std::vector<Task>> jobs_;
};

}  // namespace cltune
