#include "tuner/search/transfer.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/search/surrogate.hpp"
#include "tuner/support/random.hpp"

namespace cltune {
namespace {

constexpr std::size_t kFastestOfPrior = 64;
constexpr std::size_t kMostPriorPoints = 128;
constexpr int kPriorFitSteps = 8;

}  // namespace

Points feature_rows(const FeatureMap& features, const std::vector<Config>& configs,
                    Eigen::Index extra) {
  Points points(configs.size(), features.size() + extra);
  for (std::size_t row = 0; row < configs.size(); ++row) {
    for (std::size_t feature = 0; feature < features.size(); ++feature) {
      points(row, feature) = features.value(feature, configs[row]);
    }
  }
  return points;
}

PriorSpeeds::PriorSpeeds(const Prior& prior, const FeatureMap& features) : features_(features) {
  std::vector<std::pair<double, std::size_t>> ranked;
  for (std::size_t i = 0; i < prior.configs.size(); ++i) {
    const std::optional<double>& time = prior.times[i];
    speeds_.emplace_hint(speeds_.end(), prior.configs[i], 0);
    if (time && *time > 0 && std::isfinite(*time)) ranked.emplace_back(*time, i);
  }
  std::ranges::sort(ranked);
  for (const auto& [time, i] : ranked) {
    float& speed = speeds_[prior.configs[i]];
    if (speed > 0) continue;
    speed = static_cast<float>(ranked.front().first / time);
    if (fastest_.size() < kFastestOfPrior) fastest_.push_back(prior.configs[i]);
  }
}

void PriorSpeeds::fit() {
  std::vector<Config> others;
  for (const auto& [config, speed] : speeds_) {
    if (std::ranges::count(fastest_, config) == 0) others.push_back(config);
  }
  Random(0).shuffle(others);
  std::vector<Config> configs = fastest_;
  others.resize(std::min(others.size(), kMostPriorPoints - configs.size()));
  configs.insert(configs.end(), others.begin(), others.end());

  Eigen::VectorXd scores(configs.size());
  for (std::size_t i = 0; i < configs.size(); ++i) scores[i] = speeds_.at(configs[i]);
  points_ = feature_rows(features_, configs);
  covariance_.emplace(features_.weights(), std::vector<Trend>());
  covariance_->fit(points_, scores, kPriorFitSteps);
  level_ = static_cast<float>(scores.mean());
  weights_ = interpolation_weights(*covariance_, points_, scores.array() - scores.mean());
}

Eigen::VectorXf PriorSpeeds::of(const std::vector<Config>& configs) {
  Eigen::VectorXf speeds(configs.size());
  std::vector<Config> missing;
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < configs.size(); ++row) {
    if (const auto known = speeds_.find(configs[row]); known != speeds_.end()) {
      speeds[row] = known->second;
    } else {
      missing.push_back(configs[row]);
      rows.push_back(row);
    }
  }
  if (missing.empty()) return speeds;
  if (!covariance_) fit();
  const Eigen::VectorXf departures =
      covariance_->between(feature_rows(features_, missing), points_) * weights_;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    speeds[rows[i]] = std::clamp(level_ + departures[i], 0.0F, 1.0F);
  }
  return speeds;
}

}  // namespace cltune
