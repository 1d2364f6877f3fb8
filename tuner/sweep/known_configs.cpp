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
  // If each parameter's nearest value will do, the space need not be listed.
  Config closest;
  closest.reserve(space.axes().size());
  for (const Axis& axis : space.axes()) {
    ConfigList values(1);
    for (Config value{0}; value[0] < axis.values.size(); ++value[0]) values.push_back(value);
    closest.push_back(nearest_configs({axis}, values, wanted, 1).at(0)[0]);
  }
  if (space.broken_by(closest) == nullptr &&
      !limits.exceeded_by(NeedsEstimator(space).of(closest))) {
    return closest;
  }
  const Pruning all =
      prune_by_limits(space, find_configs(space, Narrowing(space, {})).listed, limits);
  const std::vector<Config> nearest = nearest_configs(space.axes(), all.survivors, wanted, 1);
  return nearest.empty() ? std::nullopt : std::optional(nearest.front());
}

}  // namespace cltune
