#pragma once

#include "tuner/search/covariance.hpp"

namespace cltune {

/// A Gaussian process that predicts the scores of a pool of candidates. It keeps their projections
/// on the trials, so that one more trial costs one pass over the pool and no factorisation.
class Surrogate {
 public:
  struct Forecast {
    Eigen::ArrayXf means;
    Eigen::ArrayXf deviations;
  };

  /// There is room for `capacity` trials, these included.
  Surrogate(Covariance covariance, const Points& trials, Eigen::Index capacity);

  void add_trial(const Points& point);
  void add_candidates(const Points& points);
  void clear_candidates() { candidate_count_ = 0; }

  /// Takes a score for each trial, or NaN for one that is still running. Such a trial leaves the
  /// means alone and narrows the deviations around it, which spreads out a batch.
  [[nodiscard]] Forecast forecast(const Eigen::VectorXd& scores) const;

 private:
  Covariance covariance_;
  Points trials_;
  /// The lower Cholesky factor of the trials' covariance, in the top left corner.
  Eigen::MatrixXd factor_;

  /// These have spare rows after the candidates.
  Eigen::Index candidate_count_ = 0;
  Points candidates_;
  Eigen::MatrixXf projections_;
  Eigen::VectorXf variances_;
};

/// The weights by which covariances with the points add up to a predicted departure from the mean.
[[nodiscard]] Eigen::VectorXf interpolation_weights(const Covariance& covariance,
                                                    const Points& points,
                                                    const Eigen::VectorXd& departures);

}  // namespace cltune
