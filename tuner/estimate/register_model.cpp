#include "tuner/estimate/register_model.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

namespace cltune {
namespace {

/// Addresses, indices and bounds, which no hint counts.
constexpr double kBookkeepingRegisters = 24;
constexpr std::size_t kMostFeaturesPerAxis = 8;
constexpr std::size_t kLeastBuildsToTrust = 12;
constexpr double kRegisterDeviations = 2.5;
/// Builds that happen to agree must not make the model certain.
constexpr double kLeastRegisterDeviation = 0.1;

double log_register_guess(std::optional<double> private_bytes) {
  return std::log(kBookkeepingRegisters + private_bytes.value_or(0) / 4);
}

/// The guess as a feature: centred on a usual count, so that it is not taken for the constant.
double centred_guess(double log_guess) {
  return log_guess - std::log(2 * kBookkeepingRegisters);
}

}  // namespace

RegisterModel::RegisterModel(const std::vector<Axis>& axes) {
  std::size_t features = 2;
  axes_.reserve(axes.size());
  for (const Axis& axis : axes) {
    axes_.push_back(
        {features, std::min(axis.values.size(), kMostFeaturesPerAxis), axis.values.size()});
    features += axes_.back().count;
  }
  weights_.assign(features, 0);
}

void RegisterModel::learn(ConfigView config, std::optional<double> private_bytes, double demand) {
  Build& build = builds_[Config(config.begin(), config.end())];
  build.log_guess = log_register_guess(private_bytes);
  build.log_demand = std::max(build.log_demand, std::log(std::max(1.0, demand)));
  has_hint_ = has_hint_ || private_bytes.has_value();
  is_fitted_ = false;
}

void RegisterModel::fit() {
  const auto size = static_cast<Eigen::Index>(weights_.size());
  Eigen::MatrixXd normal = Eigen::MatrixXd::Identity(size, size);
  // Without a hint the guess says nothing, and the first build replaces it.
  if (!has_hint_) normal(0, 0) = 0.01;
  Eigen::VectorXd moments = Eigen::VectorXd::Zero(size);
  std::vector<std::vector<std::pair<Eigen::Index, double>>> rows;
  rows.reserve(builds_.size());
  for (const auto& [config, build] : builds_) {
    auto& row = rows.emplace_back();
    row = {{0, 1.0}, {1, centred_guess(build.log_guess)}};
    for (std::size_t i = 0; i < axes_.size(); ++i) row.emplace_back(axes_[i].of(config[i]), 1.0);
    for (const auto& [feature, value] : row) {
      moments(feature) += value * (build.log_demand - build.log_guess);
      for (const auto& [other, other_value] : row) normal(feature, other) += value * other_value;
    }
  }
  const Eigen::MatrixXd inverse = normal.llt().solve(Eigen::MatrixXd::Identity(size, size));
  const Eigen::VectorXd weights = inverse * moments;
  weights_.assign(weights.begin(), weights.end());

  // Each build's error as if it had been left out: its residual over one minus its leverage.
  double squares = 0;
  auto row = rows.begin();
  for (const auto& [config, build] : builds_) {
    double residual = build.log_demand - build.log_guess;
    double leverage = 0;
    for (const auto& [feature, value] : *row) {
      residual -= weights(feature) * value;
      for (const auto& [other, other_value] : *row) {
        leverage += value * inverse(feature, other) * other_value;
      }
    }
    squares += std::pow(residual / (1 - leverage), 2);
    ++row;
  }
  const double deviation =
      std::max(kLeastRegisterDeviation, std::sqrt(squares / static_cast<double>(builds_.size())));
  least_share_ =
      builds_.size() < kLeastBuildsToTrust ? 0 : std::exp(-kRegisterDeviations * deviation);
  is_fitted_ = true;
}

std::optional<RegisterModel::Demand> RegisterModel::predict(ConfigView config,
                                                            std::optional<double> private_bytes) {
  if (builds_.empty() && !private_bytes) return std::nullopt;
  if (!is_fitted_) fit();
  const double log_guess = log_register_guess(private_bytes);
  double log_demand = log_guess + weights_[0] + weights_[1] * centred_guess(log_guess);
  for (std::size_t i = 0; i < axes_.size(); ++i) log_demand += weights_[axes_[i].of(config[i])];
  const double likely = std::exp(log_demand);
  return Demand{likely, likely * least_share_};
}

}  // namespace cltune
