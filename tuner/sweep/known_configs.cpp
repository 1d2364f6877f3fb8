#include "tuner/sweep/known_configs.hpp"

#include "tuner/space/enumerate.hpp"

namespace cltune {

std::vector<NamedValues> starts_of(const Space& space) {
  std::vector<NamedValues> starts;
  for (const Start& start : space.problem().starts) {
    if (start.when.evaluate_bool(space.fixed_slots())) starts.push_back(start.config);
  }
  return starts;
}

std::optional<Config> nearest_allowed(const Space& space, const Limits& limits,
                                      const NamedValues& wanted) {
  std::optional<Config> exact = config_of(space.axes(), wanted);
  if (exact && space.broken_by(*exact) == nullptr &&
      !limits.exceeded_by(NeedsEstimator(space).of(*exact))) {
    return exact;
  }
  const Pruning all = prune_by_limits(space, list_configs(space, Narrowing(space, {})), limits);
  const std::vector<Config> nearest = nearest_configs(space.axes(), all.survivors, wanted, 1);
  return nearest.empty() ? std::nullopt : std::optional(nearest.front());
}

}  // namespace cltune
