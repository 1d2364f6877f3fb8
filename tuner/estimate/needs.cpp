#include "tuner/estimate/needs.hpp"

#include <algorithm>

namespace cltune {

NeedsEstimator::NeedsEstimator(const Space& space)
    : space_(space), slots_(space.fixed_slots()), launches_(space.problem().candidate.launches) {
  for (LaunchSpec& launch : launches_) {
    launch.when = space.specialise(launch.when);
    launch.local_bytes = space.specialise(launch.local_bytes);
    for (Expression& side : launch.local) side = space.specialise(side);
  }
}

Needs NeedsEstimator::of(ConfigView config) {
  // Far beyond any device, and small enough that three of them multiply without overflow.
  constexpr std::int64_t kLongestSide = 1 << 20;
  space_.assign(config, slots_);
  Needs needs;
  for (const LaunchSpec& launch : launches_) {
    if (!launch.when.evaluate_bool(slots_)) continue;
    std::int64_t work_group = 1;
    for (std::size_t i = 0; i < launch.local.size(); ++i) {
      const auto side =
          std::clamp<std::int64_t>(launch.local[i].evaluate_integer(slots_), 1, kLongestSide);
      needs.group_sides.at(i) = std::max(needs.group_sides.at(i), side);
      work_group *= side;
    }
    needs.work_group = std::max(needs.work_group, work_group);
    needs.local_bytes = std::max(needs.local_bytes, launch.local_bytes.evaluate_integer(slots_));
  }
  return needs;
}

}  // namespace cltune
