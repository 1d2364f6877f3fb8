#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tuner/device/device.hpp"
#include "tuner/space/plan.hpp"
#include "tuner/space/target.hpp"

namespace cltune {

/// The fence on each side of a buffer that a candidate uses.
inline constexpr std::size_t kGuardBytes = 64 << 10;

/// The memory that is streamed through before each timed run; 0 on an emulator.
[[nodiscard]] std::size_t eviction_bytes(const Target& target);

/// Why the device cannot hold `copies` of each of the plan's buffers; empty if it can.
[[nodiscard]] std::optional<std::string> lack_of_memory(const Plan& plan, const Target& target,
                                                        std::size_t copies);

/// A worker holds two copies of each buffer: the candidate's, and the original or the expected one.
inline constexpr std::size_t kWorkerCopies = 2;

/// What one worker's buffers take for those references.
[[nodiscard]] double worker_buffer_bytes(const std::vector<Plan>& references);

/// How many such workers the device's memory holds, at least one.
[[nodiscard]] std::size_t most_workers(double bytes_each, const Target& target);
/// A rank's share of those, which may be none.
[[nodiscard]] std::size_t most_workers(double bytes_each, const Device& device);

}  // namespace cltune
