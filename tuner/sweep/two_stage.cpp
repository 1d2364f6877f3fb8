#include "tuner/sweep/two_stage.hpp"

#include <algorithm>

#include "tuner/space/enumerate.hpp"
#include "tuner/space/planner.hpp"

namespace cltune {

void TwoStage::learn(const Space& space, const std::vector<Config>& good) {
  const ElementType precision = work_of(space).storage;
  if (kept_.contains(precision)) return;
  for (const Config& config : good) {
    for (const auto& [name, value] : values_of(space.axes(), config)) {
      std::vector<Value>& values = kept_[precision][name];
      if (std::ranges::count(values, value) == 0) values.push_back(value);
    }
  }
}

std::function<bool(ConfigView)> TwoStage::filter(const Space& space,
                                                 const ConfigList& configs) const {
  const auto kept = kept_.find(work_of(space).storage);
  if (kept == kept_.end()) return {};
  std::vector<Setting> settings;
  for (const Axis& axis : space.axes()) {
    std::vector<Value> values = kept->second.at(axis.name);
    std::erase_if(values,
                  [&](const Value& value) { return std::ranges::count(axis.values, value) == 0; });
    if (!values.empty()) settings.push_back({axis.name, value_texts(values)});
  }
  const Narrowing narrowing(space, settings);
  std::size_t left = 0;
  for (std::size_t i = 0; i < configs.size(); ++i) left += narrowing.allows(configs[i]) ? 1 : 0;
  if (left == 0 || left == configs.size()) return {};
  return [narrowing](ConfigView config) { return narrowing.allows(config); };
}

}  // namespace cltune
