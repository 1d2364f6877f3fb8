#include "tuner/estimate/occupancy.hpp"

#include <algorithm>

namespace cltune {
namespace {

std::int64_t whole_steps(std::int64_t amount, std::int64_t step) {
  return (amount + step - 1) / step * step;
}

}  // namespace

std::int64_t waves_in_group(const Architecture& architecture, std::int64_t work_items) {
  return (work_items + architecture.lanes - 1) / architecture.lanes;
}

std::int64_t register_budget(const Architecture& architecture, std::int64_t work_items) {
  if (architecture.register_file == 0) return architecture.most_registers;
  // A group's waves are spread evenly over the schedulers.
  const std::int64_t waves =
      whole_steps(waves_in_group(architecture, work_items), architecture.schedulers);
  std::int64_t most = architecture.register_file * architecture.schedulers / waves;
  if (architecture.most_group_registers > 0) {
    // NVIDIA checks this as if every core had four schedulers.
    const std::int64_t checked_lanes = whole_steps(waves, 4) * architecture.lanes;
    most = std::min(most, architecture.most_group_registers / checked_lanes);
  }
  return std::min(most - most % architecture.register_step, architecture.most_registers);
}

std::int64_t resident_groups(const Architecture& architecture, const GroupResources& group) {
  const std::int64_t waves = waves_in_group(architecture, group.work_items);
  std::int64_t groups = architecture.most_groups;
  if (waves == 1) groups = std::max(groups, architecture.most_single_wave_groups);
  groups = std::min(groups, architecture.most_waves / waves);

  if (group.registers > 0 && architecture.register_file > 0) {
    if (group.registers > register_budget(architecture, group.work_items)) return 0;
    const std::int64_t waves_per_scheduler =
        architecture.register_file / whole_steps(group.registers, architecture.register_step);
    groups = std::min(groups, waves_per_scheduler * architecture.schedulers / waves);
  }
  const std::int64_t local_bytes = group.local_bytes + architecture.local_reserved_bytes;
  if (local_bytes > 0) {
    groups = std::min(
        groups, architecture.local_bytes / whole_steps(local_bytes, architecture.local_step_bytes));
  }
  return groups;
}

}  // namespace cltune
