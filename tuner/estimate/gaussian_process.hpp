#pragma once

#include <array>
#include <memory>
#include <vector>

namespace cltune {

/// Regression by a Gaussian process of mean zero. Its kernel is a constant plus linear,
/// pairwise-product and Matérn terms, whose weights are the most probable given the samples.
/// Deterministic, and of bounded cost: of many samples it keeps a well-spread subset.
class GaussianProcess {
 public:
  struct Point {
    /// In units where 1 is a notable step, such as a doubling; NaN where unknown.
    std::vector<double> features;
    /// The value is a sum of independent functions of the features, of unit variance before any
    /// sample, times these. Points inform each other only through the functions that they share.
    std::array<double, 4> loadings{};
    /// The variance of a further part, which no other point shares.
    double own_variance = 0;
  };

  struct Sample {
    Point point;
    double value = 0;
  };

  struct Belief {
    double mean = 0;
    double deviation = 0;
  };

  GaussianProcess() = default;
  explicit GaussianProcess(const std::vector<Sample>& samples);

  [[nodiscard]] bool has_samples() const { return fit_ != nullptr; }

  /// Trends level off just outside the samples' range, and the deviation grows there.
  [[nodiscard]] Belief predict(const Point& point) const;

 private:
  struct Fit;
  std::shared_ptr<const Fit> fit_;
};

}  // namespace cltune
