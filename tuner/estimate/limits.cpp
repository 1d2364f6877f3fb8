#include "tuner/estimate/limits.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cltune {

Limits Limits::reported_by(const Target& target) {
  Limits limits{.work_group = target.max_work_group, .local_bytes = target.local_bytes};
  for (std::size_t i = 0; i < limits.group_sides.size(); ++i) {
    // A side that may be as long as the whole group is bounded by the group alone.
    const bool is_bounded =
        i < target.max_work_items.size() && target.max_work_items[i] < target.max_work_group;
    limits.group_sides.at(i) = is_bounded ? target.max_work_items[i] : INT64_MAX;
  }
  return limits;
}

std::optional<std::string_view> Limits::exceeded_by(const Needs& needs) const {
  if (needs.work_group > work_group) return "work-group size";
  for (std::size_t i = 0; i < group_sides.size(); ++i) {
    if (needs.group_sides.at(i) > group_sides.at(i)) return "work-group shape";
  }
  if (needs.local_bytes > local_bytes) return "local memory";
  return std::nullopt;
}

Pruning prune_by_limits(const Space& space, const ConfigList& configs, const Limits& limits) {
  Pruning pruning{.survivors = ConfigList(space.axes().size()),
                  .least = {.work_group = INT64_MAX, .local_bytes = INT64_MAX}};
  NeedsEstimator estimator(space);
  for (std::size_t position = 0; position < configs.size(); ++position) {
    const Needs needs = estimator.of(configs[position]);
    for (const auto need : {&Needs::work_group, &Needs::local_bytes}) {
      pruning.least.*need = std::min(pruning.least.*need, needs.*need);
      pruning.most.*need = std::max(pruning.most.*need, needs.*need);
    }
    if (const auto reason = limits.exceeded_by(needs)) {
      ++pruning.removed[std::string(*reason)];
    } else {
      pruning.survivors.push_back(configs[position]);
    }
  }
  return pruning;
}

std::string explain_no_survivor(const Pruning& pruning, const Limits& limits) {
  if (pruning.least.work_group > limits.work_group) {
    return fmt::format("the smallest work-group has {} work-items; the device allows {}",
                       pruning.least.work_group, limits.work_group);
  }
  if (pruning.least.local_bytes > limits.local_bytes) {
    return fmt::format("the smallest needs {} bytes of local memory; the device has {}",
                       pruning.least.local_bytes, limits.local_bytes);
  }
  return "each exceeds the device's work-group size, work-group shape or local memory";
}

}  // namespace cltune
