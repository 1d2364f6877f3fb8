#include "tuner/search/covariance.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

namespace cltune {
namespace {

constexpr double kConstantVariance = 0.25;
constexpr double kInteractingVariance = 0.06;
constexpr double kAdditiveVariance = 0.01;
constexpr double kNoiseVariance = 0.002;
constexpr double kLeastNoise = 0.0001;
/// Deviations of the logarithms. They are narrow, since a few trials would otherwise be overfitted.
constexpr double kWeightSpread = 0.75;
constexpr double kVarianceSpread = 0.7;

// Positions from the end of the parameters.
constexpr Eigen::Index kInteracting = 3;
constexpr Eigen::Index kAdditive = 2;
constexpr Eigen::Index kNoise = 1;

/// Mostly squared, which lets a slope be followed, and partly not, which allows for kinks.
auto gaps_to(const PointsView& points, Eigen::Index feature, float value) {
  constexpr float kSquaredShare = 0.8F;
  const auto gaps = (points.col(feature).array() - value).abs().min(1.0F);
  return gaps * (1 - kSquaredShare + kSquaredShare * gaps);
}

}  // namespace

Covariance::Covariance(const std::vector<double>& feature_weights, const std::vector<Trend>& trends)
    : feature_count_(std::ssize(feature_weights)), slopes_(trends.size()) {
  std::vector<double> values = feature_weights;
  for (std::size_t i = 0; i < trends.size(); ++i) {
    slopes_[i] = static_cast<float>(trends[i].slope);
    values.push_back(trends[i].variance);
  }
  values.insert(values.end(), {kInteractingVariance, kAdditiveVariance, kNoiseVariance});
  centres_ = Eigen::Map<Eigen::ArrayXd>(values.data(), std::ssize(values)).log();
  spreads_.setConstant(centres_.size(), kVarianceSpread);
  spreads_.head(feature_count_).setConstant(kWeightSpread);
  logs_ = centres_;
  values_ = logs_.array().exp().cast<float>();
}

float Covariance::noise() const {
  return values_[values_.size() - kNoise] + static_cast<float>(kLeastNoise);
}

Eigen::VectorXf Covariance::expected(const PointsView& points) const {
  return points.rightCols(slopes_.size()) * slopes_;
}

Eigen::VectorXf Covariance::variances(const PointsView& points) const {
  const Eigen::Index end = values_.size();
  Eigen::ArrayXf result = Eigen::ArrayXf::Constant(
      points.rows(), static_cast<float>(kConstantVariance) + values_[end - kInteracting] +
                         values_[end - kAdditive] * values_.head(feature_count_).sum());
  for (Eigen::Index trend = feature_count_; trend < points.cols(); ++trend) {
    result += values_[trend] * points.col(trend).array().square();
  }
  return result;
}

Eigen::MatrixXf Covariance::between(const PointsView& left, const PointsView& right) const {
  // The loops below are vectorised along `left`.
  if (left.rows() < right.rows()) return between(right, left).transpose();
  const float interacting = values_[values_.size() - kInteracting];
  const float additive = values_[values_.size() - kAdditive];
  const float constant =
      static_cast<float>(kConstantVariance) + additive * values_.head(feature_count_).sum();
  Eigen::MatrixXf result = Eigen::MatrixXf::Zero(left.rows(), right.rows());
  for (Eigen::Index i = 0; i < right.rows(); ++i) {
    auto column = result.col(i).array();
    for (Eigen::Index feature = 0; feature < feature_count_; ++feature) {
      column += values_[feature] * gaps_to(left, feature, right(i, feature));
    }
    column = interacting * (-column).exp() - additive * column + constant;
    for (Eigen::Index trend = feature_count_; trend < left.cols(); ++trend) {
      column += values_[trend] * right(i, trend) * left.col(trend).array();
    }
  }
  return result;
}

Eigen::MatrixXd Covariance::among(const PointsView& points) const {
  Eigen::MatrixXd result = between(points, points).cast<double>();
  result.diagonal().array() += noise();
  return result;
}

// Of the log marginal likelihood, half the sum of (a a' - inverse(K)) * dK with a = inverse(K) y,
// and of the log prior.
Eigen::VectorXd Covariance::gradient(const PointsView& points,
                                     const Eigen::VectorXd& residuals) const {
  const Eigen::Index count = points.rows();
  const Eigen::Index end = values_.size();
  const Eigen::MatrixXd inverse =
      among(points).llt().solve(Eigen::MatrixXd::Identity(count, count));
  const Eigen::VectorXd solved = inverse * residuals;
  const float total_weight = values_.head(feature_count_).sum();

  Eigen::VectorXd sums = Eigen::VectorXd::Zero(end);
  Eigen::ArrayXXf gaps(count, feature_count_);
  Eigen::ArrayXf pull(count);
  Eigen::ArrayXf distance(count);
  Eigen::ArrayXf weighted(count);
  for (Eigen::Index i = 0; i < count; ++i) {
    pull = (solved * solved[i] - inverse.col(i)).cast<float>();
    distance.setZero();
    for (Eigen::Index feature = 0; feature < feature_count_; ++feature) {
      gaps.col(feature) = gaps_to(points, feature, points(i, feature));
      distance += values_[feature] * gaps.col(feature);
    }
    weighted = pull * (-distance).exp();
    sums[end - kInteracting] += weighted.sum();
    sums[end - kAdditive] += (pull * (total_weight - distance)).sum();
    sums[end - kNoise] += pull[i];
    weighted = values_[end - kInteracting] * weighted + values_[end - kAdditive] * pull;
    const float level = values_[end - kAdditive] * pull.sum();
    for (Eigen::Index feature = 0; feature < feature_count_; ++feature) {
      sums[feature] += level - (weighted * gaps.col(feature)).sum();
    }
    for (Eigen::Index trend = feature_count_; trend < points.cols(); ++trend) {
      sums[trend] += points(i, trend) * (pull * points.col(trend).array()).sum();
    }
  }
  return 0.5 * sums.array() * logs_.array().exp() -
         (logs_ - centres_).array() / spreads_.array().square();
}

// Each parameter has its own stride, which grows while its gradient keeps its sign. That needs no
// line search, and so a fixed and small number of factorisations.
void Covariance::fit(const PointsView& points, const Eigen::VectorXd& scores, int steps) {
  if (points.rows() < 3) return;
  Eigen::VectorXd residuals = scores - expected(points).cast<double>();
  residuals.array() -= residuals.mean();
  constexpr double kFirstStride = 0.25;
  constexpr double kWidestShift = 5;
  Eigen::VectorXd strides = Eigen::VectorXd::Constant(logs_.size(), kFirstStride);
  Eigen::VectorXd previous = Eigen::VectorXd::Zero(logs_.size());
  for (int step = 0; step < steps; ++step) {
    const Eigen::VectorXd current = gradient(points, residuals);
    if (!current.allFinite()) return;
    for (Eigen::Index i = 0; i < logs_.size(); ++i) {
      if (previous[i] != 0) strides[i] *= current[i] * previous[i] > 0 ? 1.2 : 0.5;
      logs_[i] = std::clamp(logs_[i] + std::clamp(current[i], -strides[i], strides[i]),
                            centres_[i] - kWidestShift, centres_[i] + kWidestShift);
    }
    previous = current;
    values_ = logs_.array().exp().cast<float>();
  }
}

}  // namespace cltune
