#pragma once

#include "tuner/search/transfer.hpp"

namespace cltune {

/// All that is known of configs before they are tried: their features, and what the priors and the
/// estimate say of them.
class Evidence {
 public:
  /// The space must outlive it.
  explicit Evidence(const SearchSpace& space);
  Evidence(const Evidence&) = delete;
  Evidence& operator=(const Evidence&) = delete;

  /// Whether there is anything to go by before the first outcome.
  [[nodiscard]] bool has_guides() const { return guide_count() > 0; }
  [[nodiscard]] bool has_priors() const { return !priors_.empty(); }
  /// The fastest configs of each prior.
  [[nodiscard]] std::vector<Config> favourites() const;
  /// The mean of the speeds that the priors give the config; empty without priors.
  [[nodiscard]] std::optional<double> prior_speed(const Config& config);

  [[nodiscard]] Covariance covariance() const;

  /// What does not change during a search, and is worth keeping: a row for each config.
  [[nodiscard]] Points describe(const std::vector<Config>& configs);
  [[nodiscard]] static float roundness(const Points& described, Eigen::Index row) {
    return described(row, described.cols() - 1);
  }
  /// Asks the estimate anew about described configs, whose best guess becomes its unit.
  void reestimate(const std::vector<Config>& configs, Points& described);
  /// The points that the covariance takes, with speeds raised to `power` as the scores are.
  [[nodiscard]] Points points(Points described, double power) const;

 private:
  [[nodiscard]] Eigen::Index guide_count() const;
  void estimate(const std::vector<Config>& configs, Points& described, bool sets_unit);

  const SearchSpace& space_;
  FeatureMap features_;
  std::vector<PriorSpeeds> priors_;
  /// The least estimated time, and the speed that stands in where there is no estimate.
  double least_estimate_ = 0;
  float typical_speed_ = 0;
};

}  // namespace cltune
