#include "tuner/estimate/needs.hpp"

#include <algorithm>

namespace cltune {

void Needs::include(const Needs& other) {
  work_group = std::max(work_group, other.work_group);
  local_bytes = std::max(local_bytes, other.local_bytes);
  for (std::size_t i = 0; i < group_sides.size(); ++i) {
    group_sides.at(i) = std::max(group_sides.at(i), other.group_sides.at(i));
  }
}

LaunchNeeds::LaunchNeeds(const Space& space, const LaunchSpec& launch)
    : when_(space, launch.when), local_bytes_(space, launch.local_bytes, Formula::Kind::integer) {
  sides_.reserve(launch.local.size());
  for (const Expression& side : launch.local)
    sides_.emplace_back(space, side, Formula::Kind::integer);
}

Needs LaunchNeeds::of(ConfigView config) {
  // Both are far beyond any device, and small enough that nothing computed from them overflows.
  constexpr double kLongestSide = 1 << 20;
  constexpr double kMostLocalBytes = 1e18;
  Needs needs;
  needs.local_bytes =
      static_cast<std::int64_t>(std::clamp(local_bytes_.of(config), 0.0, kMostLocalBytes));
  for (std::size_t i = 0; i < sides_.size(); ++i) {
    const auto side =
        static_cast<std::int64_t>(std::clamp(sides_[i].of(config), 1.0, kLongestSide));
    needs.group_sides.at(i) = side;
    needs.work_group *= side;
  }
  return needs;
}

NeedsEstimator::NeedsEstimator(const Space& space) {
  const std::vector<LaunchSpec>& launches = space.problem().candidate.launches;
  launches_.reserve(launches.size());
  for (const LaunchSpec& launch : launches) launches_.emplace_back(space, launch);
}

Needs NeedsEstimator::of(ConfigView config) {
  Needs needs;
  for (LaunchNeeds& launch : launches_) {
    if (launch.is_launched(config)) needs.include(launch.of(config));
  }
  return needs;
}

}  // namespace cltune
