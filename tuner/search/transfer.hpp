#pragma once

#include <map>
#include <optional>

#include "tuner/search/covariance.hpp"
#include "tuner/search/features.hpp"
#include "tuner/search/strategy.hpp"

namespace cltune {

/// A row of features for each config, then `extra` columns that are left for the caller to fill.
[[nodiscard]] Points feature_rows(const FeatureMap& features, const std::vector<Config>& configs,
                                  Eigen::Index extra = 0);

/// What a prior says of any config: its best time over that config's, and 0 for a failure. A model
/// of the prior's outcomes fills in for the configs that it lacks.
class PriorSpeeds {
 public:
  /// The features must outlive it.
  PriorSpeeds(const Prior& prior, const FeatureMap& features);

  /// Whether no config of the prior worked, so that it says nothing.
  [[nodiscard]] bool empty() const { return fastest_.empty(); }
  [[nodiscard]] const std::vector<Config>& fastest() const { return fastest_; }
  [[nodiscard]] Eigen::VectorXf of(const std::vector<Config>& configs);

 private:
  void fit();

  const FeatureMap& features_;
  std::map<Config, float> speeds_;
  std::vector<Config> fastest_;

  /// Fitted when it is first needed, which for a complete prior is never.
  std::optional<Covariance> covariance_;
  Points points_;
  Eigen::VectorXf weights_;
  float level_ = 0;
};

}  // namespace cltune
