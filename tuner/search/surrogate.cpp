#include "tuner/search/surrogate.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <utility>

namespace cltune {

Surrogate::Surrogate(Covariance covariance, const Points& trials, Eigen::Index capacity)
    : covariance_(std::move(covariance)),
      trials_(trials),
      factor_(Eigen::MatrixXd::Zero(capacity, capacity)) {
  if (trials.rows() == 0) return;
  factor_.topLeftCorner(trials.rows(), trials.rows()) = covariance_.among(trials).llt().matrixL();
}

void Surrogate::add_trial(const Points& point) {
  const Eigen::Index count = trials_.rows();
  Eigen::MatrixXd row = covariance_.between(trials_, point).cast<double>();
  if (count > 0) {
    factor_.topLeftCorner(count, count).triangularView<Eigen::Lower>().solveInPlace(row);
  }
  const double own = covariance_.variances(point)[0] - row.squaredNorm();
  const double pivot = std::sqrt(std::max(own, 0.0) + covariance_.noise());
  factor_.row(count).head(count) = row.transpose();
  factor_(count, count) = pivot;
  trials_.conservativeResize(count + 1, Eigen::NoChange);
  trials_.row(count) = point;
  if (candidate_count_ == 0) return;

  Eigen::VectorXf column = covariance_.between(candidates_.topRows(candidate_count_), point);
  const Eigen::VectorXf shares = row.cast<float>();
  column.noalias() -= projections_.topLeftCorner(candidate_count_, count) * shares;
  column /= static_cast<float>(pivot);
  projections_.col(count).head(candidate_count_) = column;
  variances_.head(candidate_count_) -= column.cwiseAbs2();
}

void Surrogate::add_candidates(const Points& points) {
  if (const Eigen::Index needed = candidate_count_ + points.rows(); needed > candidates_.rows()) {
    const Eigen::Index rows = needed + needed / 4;
    candidates_.conservativeResize(rows, points.cols());
    projections_.conservativeResize(rows, factor_.cols());
    variances_.conservativeResize(rows);
  }
  const Eigen::Index count = trials_.rows();
  const Eigen::MatrixXf upper = factor_.topLeftCorner(count, count).transpose().cast<float>();
  constexpr Eigen::Index kRowsInCache = 256;
  for (Eigen::Index first = 0; first < points.rows(); first += kRowsInCache) {
    const Eigen::Index rows = std::min(kRowsInCache, points.rows() - first);
    const Points block = points.middleRows(first, rows);
    Eigen::MatrixXf projected = covariance_.between(block, trials_);
    Eigen::VectorXf variances = covariance_.variances(block);
    if (count > 0) upper.triangularView<Eigen::Upper>().solveInPlace<Eigen::OnTheRight>(projected);
    for (Eigen::Index i = 0; i < count; ++i) variances -= projected.col(i).cwiseAbs2();
    candidates_.middleRows(candidate_count_, rows) = block;
    projections_.block(candidate_count_, 0, rows, count) = projected;
    variances_.segment(candidate_count_, rows) = variances;
    candidate_count_ += rows;
  }
}

Surrogate::Forecast Surrogate::forecast(const Eigen::VectorXd& scores) const {
  if (candidate_count_ == 0) return {};
  Forecast forecast{covariance_.expected(candidates_.topRows(candidate_count_)),
                    variances_.head(candidate_count_).array().max(1e-8F).sqrt()};
  const Eigen::Index count = trials_.rows();
  const Eigen::Index running = scores.array().isNaN().count();
  if (running == count) return forecast;

  // The residuals, then a unit vector for each running trial.
  const Eigen::VectorXd residuals = scores - covariance_.expected(trials_).cast<double>();
  const double level =
      residuals.array().isNaN().select(0, residuals).sum() / static_cast<double>(count - running);
  Eigen::MatrixXd columns = Eigen::MatrixXd::Zero(count, 1 + running);
  for (Eigen::Index i = 0, next = 1; i < count; ++i) {
    if (std::isnan(scores[i])) {
      columns(i, next++) = 1;
    } else {
      columns(i, 0) = residuals[i] - level;
    }
  }
  factor_.topLeftCorner(count, count).triangularView<Eigen::Lower>().solveInPlace(columns);
  Eigen::VectorXd whitened = columns.col(0);
  if (running > 0) {
    // The likeliest scores of the running trials are those that make this vector shortest.
    const Eigen::MatrixXd free = columns.rightCols(running);
    const Eigen::MatrixXd normal = free.transpose() * free;
    const Eigen::MatrixXd target = free.transpose() * whitened;
    const Eigen::MatrixXd shifts = normal.llt().solve(target);
    whitened -= free * shifts.col(0);
  }
  const Eigen::VectorXf shares = whitened.cast<float>();
  forecast.means.matrix().noalias() += projections_.topLeftCorner(candidate_count_, count) * shares;
  forecast.means += static_cast<float>(level);
  return forecast;
}

Eigen::VectorXf interpolation_weights(const Covariance& covariance, const Points& points,
                                      const Eigen::VectorXd& departures) {
  const Eigen::MatrixXd weights = covariance.among(points).llt().solve(Eigen::MatrixXd(departures));
  return weights.cast<float>();
}

}  // namespace cltune
