#include "tuner/sweep/two_stage.hpp"

#include <algorithm>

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

void TwoStage::narrow(const Space& space, Pruning& pruning) const {
  const auto kept = kept_.find(work_of(space).storage);
  if (kept == kept_.end()) return;
  const std::vector<Axis>& axes = space.axes();
  ConfigList narrowed(axes.size());
  for (std::size_t position = 0; position < pruning.survivors.size(); ++position) {
    const ConfigView config = pruning.survivors[position];
    bool is_kept = true;
    for (std::size_t i = 0; is_kept && i < axes.size(); ++i) {
      is_kept = std::ranges::count(kept->second.at(axes[i].name), axes[i].values[config[i]]) > 0;
    }
    if (is_kept) narrowed.push_back(config);
  }
  if (narrowed.empty() || narrowed.size() == pruning.survivors.size()) return;
  pruning.removed[kPrunedByFirstStage] = pruning.survivors.size() - narrowed.size();
  pruning.survivors = std::move(narrowed);
}

}  // namespace cltune
