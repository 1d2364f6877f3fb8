#include "tuner/sweep/pruner.hpp"

#include <algorithm>
#include <cmath>

namespace cltune {

Pruner::Pruner(const Space& space, const ConfigSet& configs, const Limits& limits,
               const Rates& rates)
    : space_(space),
      configs_(configs),
      limits_(limits),
      needs_(space),
      estimator_(space, configs.listed, limits, rates),
      allowed_(configs.filtered(
          [this](ConfigView config) { return !limits_.exceeded_by(needs_.of(config)); })) {}

void Pruner::narrow(const TwoStage& two_stage) {
  second_stage_ = two_stage.filter(space_, allowed_.listed);
  if (second_stage_) allowed_ = allowed_.filtered(second_stage_);
}

std::optional<PruningReason> Pruner::reason(ConfigView config) {
  std::optional<PruningReason> found = estimator_.prune(config);
  if (found && found->is_hard) return found;
  if (second_stage_ && !second_stage_(config)) return PruningReason{kPrunedByFirstStage};
  if (!found && refused_.empty()) return std::nullopt;
  const Config key(config.begin(), config.end());
  if (const auto earlier = refused_.find(key); earlier != refused_.end()) return earlier->second;
  return spared_.contains(key) ? std::nullopt : found;
}

bool Pruner::refuses(ConfigView config) {
  const std::optional<PruningReason> found = reason(config);
  if (found) refused_.emplace(Config(config.begin(), config.end()), *found);
  return found.has_value();
}

void Pruner::count(const std::function<bool(const Config&)>& has_trial, Counts& counts) {
  // The largest count that every reader of JSON takes as an integer.
  constexpr double kMostCounted = 9e18;
  const ConfigList& listed = configs_.listed;
  const double size = std::min(configs_.size(), kMostCounted);
  counts.space = std::llround(size);
  counts.estimated = configs_.is_sampled();
  counts.pruned_by_reason.clear();
  for (std::size_t i = 0; i < listed.size(); ++i) {
    const std::optional<PruningReason> found = reason(listed[i]);
    if (found && !(has_trial(listed.at(i)) && allowed_.contains(listed[i])))
      ++counts.pruned_by_reason[found->name];
  }
  const double scale = size / static_cast<double>(listed.size());
  for (auto& [name, count] : counts.pruned_by_reason) {
    count = static_cast<std::size_t>(static_cast<double>(count) * scale);
  }
}

}  // namespace cltune
