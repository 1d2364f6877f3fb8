#include "tuner/estimate/gaussian_process.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace cltune {
namespace {

using Eigen::ArrayXd;
using Eigen::ArrayXXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// A prediction costs the square of the first, and a step of the weights' search the cube of the
/// second.
constexpr Index kMostSamples = 128;
constexpr Index kMostWeighingSamples = 64;
constexpr int kWeighingSteps = 30;

/// The kernel's terms, and the share of the variance that each has before any sample.
enum KernelTerm : Index {
  constant_term,
  linear_term,
  pair_term,
  local_term,
  noise_term,
  term_count
};
constexpr std::array<double, term_count> kTermShares{0.45, 0.15, 0.03, 0.33, 0.04};
/// How far the logarithms of the weights may be expected to stray, given plenty of samples.
constexpr double kTermFreedom = 2;
constexpr double kFeatureFreedom = 1.5;
/// Keeps the covariance invertible when samples repeat.
constexpr double kLeastNoise = 1e-4;
/// A feature that hardly varies among the samples is not magnified beyond this step.
constexpr double kLeastFeatureScale = 0.5;
/// How far trends continue past the samples, in the features' scales.
constexpr double kTrendMargin = 0.5;
/// The share of the prior variance that remains far outside the samples, however well they fit.
constexpr double kFarVarianceShare = 0.5;

}  // namespace

/// Centres and scales features, and knows the box that the samples span.
struct FeatureScaling {
  ArrayXd centre, scale, least, most;

  explicit FeatureScaling(const std::vector<GaussianProcess::Sample>& samples) {
    const auto count = static_cast<Index>(samples.front().point.features.size());
    centre = scale = least = most = ArrayXd::Zero(count);
    std::vector<double> values;
    values.reserve(samples.size());
    for (Index feature = 0; feature < count; ++feature) {
      values.clear();
      for (const auto& sample : samples) {
        const double value = sample.point.features[feature];
        if (!std::isnan(value)) values.push_back(value);
      }
      // A feature that no sample has keeps a scale of 0, and so is ignored.
      if (values.empty()) continue;
      const Eigen::Map<const ArrayXd> column(values.data(), static_cast<Index>(values.size()));
      centre[feature] = column.mean();
      const double deviation = std::sqrt((column - centre[feature]).square().mean());
      scale[feature] = 1 / std::max(deviation, kLeastFeatureScale);
      least[feature] = (column.minCoeff() - centre[feature]) * scale[feature];
      most[feature] = (column.maxCoeff() - centre[feature]) * scale[feature];
    }
  }

  [[nodiscard]] VectorXd apply(const std::vector<double>& features) const {
    VectorXd scaled(centre.size());
    for (Index i = 0; i < scaled.size(); ++i) {
      scaled[i] = std::isnan(features[i]) ? 0 : (features[i] - centre[i]) * scale[i];
    }
    return scaled;
  }
};

/// Scaled samples, one to a row.
struct SampleTable {
  MatrixXd features, loadings;
  VectorXd own_variances, values;

  SampleTable(const std::vector<GaussianProcess::Sample>& samples, const std::vector<Index>& rows,
              const FeatureScaling& scaling) {
    const auto count = static_cast<Index>(rows.size());
    features.resize(count, scaling.centre.size());
    loadings.resize(count, Eigen::Vector4d::SizeAtCompileTime);
    own_variances = values = VectorXd(count);
    for (Index row = 0; row < count; ++row) {
      const auto& [point, value] = samples[rows[row]];
      features.row(row) = scaling.apply(point.features);
      loadings.row(row) = Eigen::Vector4d(point.loadings.data());
      own_variances[row] = point.own_variance;
      values[row] = value;
    }
  }
};

struct KernelWeights {
  ArrayXd terms;
  /// Each feature's part in the linear term.
  ArrayXd slopes;
  /// Each feature's part in the pairwise and the local term.
  ArrayXd relevances;

  KernelWeights() = default;

  /// From the logarithms of their ratios to the prior weights, in the members' order.
  explicit KernelWeights(const ArrayXd& shifts) {
    const Index count = (shifts.size() - term_count) / 2;
    const ArrayXd ratios = shifts.exp();
    terms = ratios.head(term_count) * Eigen::Map<const ArrayXd>(kTermShares.data(), term_count);
    slopes = ratios.segment(term_count, count) / static_cast<double>(count);
    relevances = ratios.tail(count) / static_cast<double>(count);
  }

  [[nodiscard]] double noise() const { return terms[noise_term] + kLeastNoise; }

  /// From two points' products under `slopes` and `relevances`, and their distance.
  template <typename Values>
  [[nodiscard]] Values kernel(const Values& linear, const Values& product,
                              const Values& distance) const {
    using std::exp;
    return terms[constant_term] + terms[linear_term] * linear +
           terms[pair_term] * product * product +
           terms[local_term] * (1 + distance) * exp(-distance);
  }
};

namespace {

/// At most kMostSamples positions, each the farthest from those before it, so that a crowd of
/// similar samples cannot push out a lone one.
std::vector<Index> spread_subset(const std::vector<GaussianProcess::Sample>& samples,
                                 const FeatureScaling& scaling) {
  std::vector<Index> rows(samples.size());
  std::iota(rows.begin(), rows.end(), 0);
  if (std::ssize(rows) <= kMostSamples) return rows;
  const SampleTable table(samples, rows, scaling);
  ArrayXd nearest = ArrayXd::Constant(std::ssize(rows), std::numeric_limits<double>::max());
  ArrayXd distances(nearest.size());
  rows.resize(kMostSamples);
  for (Index& row : rows) {
    nearest.maxCoeff(&row);
    distances.setZero();
    for (const MatrixXd* part : {&table.features, &table.loadings}) {
      for (Index column = 0; column < part->cols(); ++column) {
        distances += (part->col(column).array() - (*part)(row, column)).square();
      }
    }
    nearest = nearest.min(distances);
    nearest[row] = -1;
  }
  return rows;
}

/// The samples' covariance under some weights, with the parts that its gradient needs.
struct SampleCovariance {
  ArrayXXd coupling, linear, product, distance;
  MatrixXd inverse;

  SampleCovariance(const SampleTable& table, const KernelWeights& weights) {
    const auto products = [](const MatrixXd& rows, const ArrayXd& column_weights) {
      const MatrixXd weighted = rows * column_weights.matrix().asDiagonal();
      return MatrixXd(weighted * rows.transpose());
    };
    const Index count = table.values.size();
    coupling = products(table.loadings, ArrayXd::Ones(table.loadings.cols()));
    linear = products(table.features, weights.slopes);
    product = products(table.features, weights.relevances);
    const ArrayXXd norms = product.matrix().diagonal().replicate(1, count);
    distance = (norms + norms.transpose() - 2 * product).max(0).sqrt();
    MatrixXd covariance = coupling * weights.kernel(linear, product, distance);
    covariance.diagonal() += weights.noise() * coupling.matrix().diagonal() + table.own_variances;
    inverse = covariance.llt().solve(MatrixXd::Identity(count, count));
  }
};

/// Of the log marginal likelihood, by the weights' logarithms: half the sum of (a a' - K^-1) dK,
/// where K a is the values.
ArrayXd likelihood_gradient(const SampleTable& table, const KernelWeights& weights) {
  const SampleCovariance parts(table, weights);
  const VectorXd solved = parts.inverse * table.values;
  const ArrayXXd pull =
      0.5 * parts.coupling * (solved * solved.transpose() - parts.inverse).array();
  const ArrayXXd decayed = pull * (-parts.distance).exp();
  const MatrixXd& features = table.features;
  // For each feature x, the sum of factors(i, j) x_i x_j.
  const auto per_feature = [&](const MatrixXd& factors) {
    const MatrixXd mixed = factors * features;
    return ArrayXd((mixed.array() * features.array()).colwise().sum().transpose());
  };

  ArrayXd terms(term_count);
  terms << pull.sum(), (pull * parts.linear).sum(), (pull * parts.product.square()).sum(),
      (decayed * (1 + parts.distance)).sum(), pull.matrix().trace();
  MatrixXd by_relevance =
      2 * weights.terms[pair_term] * pull * parts.product + weights.terms[local_term] * decayed;
  by_relevance.diagonal() -= weights.terms[local_term] * decayed.rowwise().sum().matrix();

  ArrayXd gradient(term_count + 2 * features.cols());
  gradient << terms * weights.terms,
      weights.terms[linear_term] * weights.slopes * per_feature(pull.matrix()),
      weights.relevances * per_feature(by_relevance);
  return gradient;
}

/// Climbs by the gradient's signs alone (Rprop), which needs no line search.
KernelWeights most_probable_weights(const SampleTable& table) {
  const Index size = term_count + 2 * table.features.cols();
  // A few samples that happen to agree must not talk the deviation down.
  const auto count = static_cast<double>(table.values.size());
  ArrayXd freedom = ArrayXd::Constant(size, kFeatureFreedom);
  freedom.head(term_count) = kTermFreedom;
  freedom *= count / (count + 4);

  ArrayXd shifts = ArrayXd::Zero(size);
  ArrayXd previous = ArrayXd::Zero(size);
  ArrayXd steps = 0.2 * freedom;
  for (int step = 0; step < kWeighingSteps; ++step) {
    ArrayXd gradient =
        likelihood_gradient(table, KernelWeights(shifts)) - shifts / freedom.square();
    for (Index i = 0; i < size; ++i) {
      if (gradient[i] * previous[i] > 0) steps[i] = std::min(steps[i] * 1.2, 0.5);
      if (gradient[i] * previous[i] < 0) {
        steps[i] /= 2;
        gradient[i] = 0;
      }
    }
    shifts += steps * gradient.sign();
    previous = gradient;
  }
  return KernelWeights(shifts);
}

/// Weights flatter the samples that they were fitted to. The factor by which the other samples'
/// squared leave-one-out errors exceed their variances, or 1.
double overconfidence(const MatrixXd& inverse, const VectorXd& values,
                      const std::vector<Index>& rows, const std::vector<Index>& weighing) {
  const VectorXd solved = inverse * values;
  // As if a few more had been just as expected.
  double count = 4;
  double squares = count;
  for (Index i = 0; i < solved.size(); ++i) {
    if (std::ranges::find(weighing, rows[i]) != weighing.end()) continue;
    squares += solved[i] * solved[i] / inverse(i, i);
    ++count;
  }
  return std::max(1.0, squares / count);
}

}  // namespace

struct GaussianProcess::Fit {
  FeatureScaling scaling;
  std::vector<Index> rows;
  SampleTable table;
  KernelWeights weights;
  /// The upper Cholesky factor of the inverse covariance, and that times the values.
  MatrixXd whitening;
  VectorXd whitened_values;
  double variance_factor = 1;
  /// How many samples have each of the functions.
  std::array<double, 4> supports{};

  explicit Fit(const std::vector<Sample>& samples)
      : scaling(samples), rows(spread_subset(samples, scaling)), table(samples, rows, scaling) {
    // Evenly spaced, since the first of a spread subset are all extremes.
    std::vector<Index> weighing(std::min(std::ssize(rows), kMostWeighingSamples));
    for (std::size_t i = 0; i < weighing.size(); ++i) {
      weighing[i] = rows[i * rows.size() / weighing.size()];
    }
    weights = most_probable_weights(SampleTable(samples, weighing, scaling));
    const MatrixXd inverse = SampleCovariance(table, weights).inverse;
    variance_factor = overconfidence(inverse, table.values, rows, weighing);
    whitening = inverse.llt().matrixU();
    whitened_values = whitening * table.values;
    for (Index i = 0; i < table.loadings.cols(); ++i) {
      supports.at(i) = static_cast<double>((table.loadings.col(i).array() != 0).count());
    }
  }
};

GaussianProcess::GaussianProcess(const std::vector<Sample>& samples)
    : fit_(samples.empty() ? nullptr : std::make_shared<const Fit>(samples)) {}

GaussianProcess::Belief GaussianProcess::predict(const Point& point) const {
  // The weights were fitted to the functions that the samples have; the others stay as they were.
  Eigen::Vector4d loadings = Eigen::Vector4d::Zero();
  double unlearned_variance = point.own_variance;
  double least_variance = 0;
  for (Index i = 0; i < loadings.size(); ++i) {
    const double loading = point.loadings.at(i);
    const double support = fit_ ? fit_->supports.at(i) : 0;
    if (support == 0) {
      unlearned_variance += loading * loading;
    } else {
      loadings[i] = loading;
      least_variance += loading * loading / ((1 + support) * (1 + support));
    }
  }
  const double prior = loadings.squaredNorm();
  if (prior == 0) return {.mean = 0, .deviation = std::sqrt(unlearned_variance)};
  const FeatureScaling& scaling = fit_->scaling;
  const SampleTable& table = fit_->table;
  const KernelWeights& weights = fit_->weights;
  const ArrayXd coupling = table.loadings * loadings;

  const ArrayXd features = scaling.apply(point.features);
  const ArrayXd held = features.max(scaling.least - kTrendMargin).min(scaling.most + kTrendMargin);
  ArrayXd linear = ArrayXd::Zero(coupling.size());
  ArrayXd product = linear;
  ArrayXd distance = linear;
  for (Index i = 0; i < features.size(); ++i) {
    const auto column = table.features.col(i).array();
    linear += weights.slopes[i] * held[i] * column;
    product += weights.relevances[i] * held[i] * column;
    distance += weights.relevances[i] * (column - features[i]).square();
  }
  distance = distance.sqrt();
  const VectorXd covariances = coupling * weights.kernel(linear, product, distance);
  const VectorXd whitened = fit_->whitening.triangularView<Eigen::Upper>() * covariances;

  const double own_kernel = weights.kernel((weights.slopes * held.square()).sum(),
                                           (weights.relevances * held.square()).sum(), 0.0);
  const double outside = (features - held).square().sum();
  const double posterior = prior * (own_kernel + weights.noise()) - whitened.squaredNorm();
  const double variance =
      std::max({fit_->variance_factor * posterior,
                prior * kFarVarianceShare * outside / (outside + 4), least_variance});
  return {.mean = whitened.dot(fit_->whitened_values),
          .deviation = std::sqrt(variance + unlearned_variance)};
}

}  // namespace cltune
