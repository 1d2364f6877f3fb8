#include "tuner/sweep/known_configs.hpp"

#include "tuner/space/enumerate.hpp"

namespace cltune {

std::vector<NamedValues> starts_of(const Space& space) {
  std::vector<NamedValues> starts;
  for (const Start& start : space.problem().starts) {
    if (!start.when.evaluate_bool(space.fixed_slots())) continue;
    NamedValues& config = starts.emplace_back();
    for (const auto& [name, value] : start.config) {
      config.push_back({name, value.evaluate(space.fixed_slots())});
    }
  }
  return starts;
}

Config nearest_in(const std::vector<Axis>& axes, const ConfigSet& configs,
                  const NamedValues& wanted) {
  const std::optional<Config> exact = completed_config_of(axes, wanted);
  if (exact && configs.contains(*exact)) return *exact;
  return nearest_configs(axes, configs.listed, wanted, 1).front();
}

std::optional<Config> nearest_allowed(const Space& space, const Limits& limits,
                                      const NamedValues& wanted) {
  std::optional<Config> exact = completed_config_of(space.axes(), wanted);
  if (exact && space.broken_by(*exact) == nullptr &&
      !limits.exceeded_by(NeedsEstimator(space).of(*exact))) {
    return exact;
  }
  const Pruning all =
      prune_by_limits(space, find_configs(space, Narrowing(space, {})).listed, limits);
  const std::vector<Config> nearest = nearest_configs(space.axes(), all.survivors, wanted, 1);
  return nearest.empty() ? std::nullopt : std::optional(nearest.front());
}

}  // namespace cltune
