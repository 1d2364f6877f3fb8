#pragma once

#include <map>
#include <set>

#include "tuner/estimate/estimator.hpp"
#include "tuner/sweep/notebook.hpp"
#include "tuner/sweep/two_stage.hpp"

namespace cltune {

/// Puts a space's configs to the estimator's tests as the sweep learns, and keeps the accounts.
class Pruner {
 public:
  /// The space and the configs must outlive it.
  Pruner(const Space& space, const ConfigSet& configs, const Limits& limits, const Rates& rates);
  Pruner(const Pruner&) = delete;
  Pruner& operator=(const Pruner&) = delete;

  [[nodiscard]] Estimator& estimator() { return estimator_; }
  /// The configs that are within the device's limits, and left by a first stage.
  [[nodiscard]] const ConfigSet& allowed() const { return allowed_; }
  void narrow(const TwoStage& two_stage);

  /// Keeps a config from being pruned on a bet, as the problem's own favourites are.
  void spare(const Config& config) { spared_.insert(config); }
  /// Tests a proposal. One that it refuses stays pruned.
  [[nodiscard]] bool refuses(ConfigView config);
  /// Why the config is pruned by all that is known now; empty if it is not.
  [[nodiscard]] std::optional<PruningReason> reason(ConfigView config);

  /// Sets the size of the space, and counts the pruned among the configs that have no trial.
  void count(const std::function<bool(const Config&)>& has_trial, Counts& counts);

 private:
  const Space& space_;
  const ConfigSet& configs_;
  Limits limits_;
  NeedsEstimator needs_;
  Estimator estimator_;
  ConfigSet allowed_;
  std::function<bool(ConfigView)> second_stage_;
  std::set<Config> spared_;
  std::map<Config, PruningReason> refused_;
};

}  // namespace cltune
