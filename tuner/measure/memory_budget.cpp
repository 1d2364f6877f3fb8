#include "tuner/measure/memory_budget.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "tuner/support/text.hpp"

namespace cltune {
namespace {

constexpr std::int64_t kMebibyte = 1 << 20;

double buffer_bytes(const Plan& plan) {
  double total = 0;
  for (const BufferPlan& buffer : plan.buffers) {
    const bool has_further_copy = buffer.role == BufferRole::inout || buffer.image.channels > 0;
    total += (has_further_copy ? 1.5 : 1) * static_cast<double>(buffer.bytes());
  }
  return total;
}

}  // namespace

std::size_t eviction_bytes(const Target& target) {
  if (target.emulated) return 0;
  if (target.flush_bytes > 0)
    return std::min(target.flush_bytes, target.max_buffer_bytes / kMebibyte * kMebibyte);
  // Drivers report one cache of several: a GPU's first level, one chiplet's last level. So the
  // size also grows with what such caches grow with.
  const std::int64_t likely =
      target.type == "cpu" ? 4 * kMebibyte * target.compute_units : target.global_bytes / 64;
  const std::int64_t most =
      std::min({512 * kMebibyte, target.max_buffer_bytes, target.global_bytes / 8});
  return std::min(std::max({2 * target.cache_bytes, likely, 16 * kMebibyte}), most) / kMebibyte *
         kMebibyte;
}

std::optional<std::string> lack_of_memory(const Plan& plan, const Target& target,
                                          std::size_t copies) {
  for (const BufferPlan& buffer : plan.buffers) {
    const std::string described =
        fmt::format("the buffer \"{}\" ({} of {})", buffer.name, fmt::join(buffer.shape, " by "),
                    name_of(buffer.type));
    if (buffer.bytes() > static_cast<std::size_t>(target.max_buffer_bytes) - 2 * kGuardBytes) {
      return fmt::format("{} needs {}, and the device's largest buffer is {}", described,
                         format_bytes(buffer.bytes()), format_bytes(target.max_buffer_bytes));
    }
    if (buffer.count() > std::numeric_limits<std::int32_t>::max()) {
      return fmt::format("{} is too large: a buffer holds fewer than 2^31 elements", described);
    }
  }
  const auto needed = static_cast<std::int64_t>(buffer_bytes(plan) * static_cast<double>(copies));
  if (needed <= target.global_bytes) return std::nullopt;
  return fmt::format("the buffers need {}, and the device has {}", format_bytes(needed),
                     format_bytes(target.global_bytes));
}

double worker_buffer_bytes(const std::vector<Plan>& references) {
  double bytes = 0;
  for (const Plan& plan : references) bytes += kWorkerCopies * buffer_bytes(plan);
  return bytes;
}

std::size_t most_workers(double bytes_each, const Target& target) {
  // A context with its compiler.
  constexpr double kOverhead = 400 * kMebibyte;
  const double each = kOverhead + static_cast<double>(eviction_bytes(target)) + bytes_each;
  const double usable = 0.8 * static_cast<double>(target.global_bytes);
  return std::max<std::size_t>(1, static_cast<std::size_t>(usable / each));
}

std::size_t most_workers(double bytes_each, const Device& device) {
  const std::size_t all = most_workers(bytes_each, device.target);
  const Placement& placement = device.placement;
  return all / placement.sharers + (placement.seat < all % placement.sharers ? 1 : 0);
}

}  // namespace cltune
