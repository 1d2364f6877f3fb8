#pragma once

#include <Eigen/Core>
#include <vector>

namespace cltune {

/// A row for each config: its features, then its trends.
using Points = Eigen::MatrixXf;
using PointsView = Eigen::Ref<const Points>;

/// A quantity that scores may follow, and what is expected of the slope.
struct Trend {
  double slope = 0;
  double variance = 0;
};

/// The prior of a Gaussian process over scores between 0 and 1. It adds up a constant, a slope for
/// each trend, a part in which the features act one by one and a part in which they interact.
class Covariance {
 public:
  Covariance(const std::vector<double>& feature_weights, const std::vector<Trend>& trends);

  [[nodiscard]] Eigen::VectorXf expected(const PointsView& points) const;
  [[nodiscard]] Eigen::VectorXf variances(const PointsView& points) const;
  /// A row for each of `left`, and a column for each of `right`.
  [[nodiscard]] Eigen::MatrixXf between(const PointsView& left, const PointsView& right) const;
  /// Of the measured scores of the points, so with noise.
  [[nodiscard]] Eigen::MatrixXd among(const PointsView& points) const;
  [[nodiscard]] float noise() const;

  /// Moves the weights and variances towards their most probable values, given these scores.
  void fit(const PointsView& points, const Eigen::VectorXd& scores, int steps);

 private:
  [[nodiscard]] Eigen::VectorXd gradient(const PointsView& points,
                                         const Eigen::VectorXd& residuals) const;

  Eigen::Index feature_count_;
  Eigen::VectorXf slopes_;
  /// Logarithms of the feature weights, the slopes' variances, and the variances of the
  /// interacting part, the additive part and the noise. Each has a normal prior.
  Eigen::VectorXd logs_;
  Eigen::VectorXd centres_;
  Eigen::VectorXd spreads_;
  Eigen::VectorXf values_;
};

}  // namespace cltune
