#include "tuner/search/evidence.hpp"

#include <algorithm>
#include <cmath>

namespace cltune {
namespace {

// What is expected of the slope of the score on each trend, and how firmly. The priors share
// theirs.
constexpr double kRoundSlope = 0.15;
constexpr double kRoundVariance = 0.01;
constexpr double kPriorSlope = 0.6;
constexpr double kPriorVariance = 0.06;
constexpr double kEstimateSlope = 0.5;
constexpr double kEstimateVariance = 0.06;
/// Shared by the guides as features.
constexpr double kGuideWeight = 0.3;

}  // namespace

// A description holds the features, the guides (each prior, then the estimate) and the roundness.
// A point holds the guides twice: as features, since configs that were alike elsewhere tend to be
// alike here, and as trends.

Evidence::Evidence(const SearchSpace& space) : space_(space), features_(space.axes) {
  for (const Prior& prior : space.priors) {
    if (priors_.emplace_back(prior, features_).empty()) priors_.pop_back();
  }
}

Eigen::Index Evidence::guide_count() const {
  return std::ssize(priors_) + (space_.estimate ? 1 : 0);
}

std::vector<Config> Evidence::favourites() const {
  std::vector<Config> configs;
  for (const PriorSpeeds& prior : priors_) {
    configs.insert(configs.end(), prior.fastest().begin(), prior.fastest().end());
  }
  return configs;
}

std::optional<double> Evidence::prior_speed(const Config& config) {
  if (priors_.empty()) return std::nullopt;
  double sum = 0;
  for (PriorSpeeds& prior : priors_) sum += prior.of({config})[0];
  return sum / static_cast<double>(priors_.size());
}

Covariance Evidence::covariance() const {
  std::vector<double> weights = features_.weights();
  for (Eigen::Index guide = 0; guide < guide_count(); ++guide) {
    weights.push_back(kGuideWeight / static_cast<double>(guide_count()));
  }
  const double share = 1 / std::max(1.0, static_cast<double>(priors_.size()));
  std::vector<Trend> trends(priors_.size(), {kPriorSlope * share, kPriorVariance * share});
  if (space_.estimate) {
    // Measurements from elsewhere are better evidence than a guess.
    trends.push_back({priors_.empty() ? kEstimateSlope : kEstimateSlope / 4, kEstimateVariance});
  }
  trends.push_back({priors_.empty() ? kRoundSlope : 0, kRoundVariance});
  return {weights, trends};
}

Points Evidence::describe(const std::vector<Config>& configs) {
  Points described = feature_rows(features_, configs, guide_count() + 1);
  for (std::size_t i = 0; i < priors_.size(); ++i) {
    described.col(features_.size() + i) = priors_[i].of(configs);
  }
  for (std::size_t row = 0; row < configs.size(); ++row) {
    described(row, described.cols() - 1) = features_.roundness(configs[row]);
  }
  estimate(configs, described, false);
  return described;
}

void Evidence::reestimate(const std::vector<Config>& configs, Points& described) {
  estimate(configs, described, true);
}

void Evidence::estimate(const std::vector<Config>& configs, Points& described, bool sets_unit) {
  if (!space_.estimate) return;
  std::vector<double> times;
  times.reserve(configs.size());
  for (const Config& config : configs) times.push_back(space_.estimate(config).value_or(0));
  const auto is_known = [](double time) { return time > 0 && std::isfinite(time); };

  if (sets_unit) {
    std::vector<double> known;
    std::ranges::copy_if(times, std::back_inserter(known), is_known);
    if (!known.empty()) {
      const auto middle = known.begin() + std::ssize(known) / 2;
      std::ranges::nth_element(known, middle);
      least_estimate_ = std::ranges::min(known);
      typical_speed_ = static_cast<float>(least_estimate_ / *middle);
    }
  }
  // Features span 1 at most, though a later config may beat the unit.
  for (std::size_t row = 0; row < times.size(); ++row) {
    described(row, described.cols() - 2) =
        is_known(times[row]) ? static_cast<float>(std::min(least_estimate_ / times[row], 1.0))
                             : typical_speed_;
  }
}

Points Evidence::points(Points described, double power) const {
  const Eigen::Index guides = guide_count();
  const Eigen::Index first = described.cols() - guides - 1;
  described.conservativeResize(Eigen::NoChange, described.cols() + guides);
  described.col(described.cols() - 1) = described.col(first + guides);
  for (Eigen::Index guide = first; guide < first + guides; ++guide) {
    auto speeds = described.col(guide).array();
    speeds = (speeds.max(1e-6F).log() * static_cast<float>(power)).exp();
    described.col(guide + guides) = speeds - 0.5F;
  }
  return described;
}

}  // namespace cltune
