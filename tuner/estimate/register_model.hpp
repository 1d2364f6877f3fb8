#pragma once

#include <map>
#include <optional>
#include <vector>

#include "tuner/space/config.hpp"

namespace cltune {

/// Predicts a work-item's demand for registers: those that it gets, and those that it spills.
///
/// A ridge regression of the demand's logarithm on the guess's and on the parameters' values.
class RegisterModel {
 public:
  struct Demand {
    double likely = 0;
    /// What it is very unlikely to fall below; 0 until enough builds have tested the model.
    double least = 0;
  };

  explicit RegisterModel(const std::vector<Axis>& axes);

  /// `private_bytes` is the problem's hint. The order of calls does not matter.
  void learn(ConfigView config, std::optional<double> private_bytes, double demand);

  /// Empty with neither a hint nor a build.
  [[nodiscard]] std::optional<Demand> predict(ConfigView config,
                                              std::optional<double> private_bytes);

 private:
  struct Build {
    double log_guess = 0;
    double log_demand = 0;
  };
  /// An axis's values share a few features, which start at `first`.
  struct Features {
    std::size_t first = 0;
    std::size_t count = 0;
    std::size_t values = 0;

    [[nodiscard]] std::size_t of(std::size_t value) const { return first + value * count / values; }
  };

  void fit();

  std::vector<Features> axes_;
  std::map<Config, Build> builds_;
  bool has_hint_ = false;
  bool is_fitted_ = true;
  /// The constant, the guess's, and then the axes'.
  std::vector<double> weights_;
  /// Demand::least over Demand::likely.
  double least_share_ = 0;
};

}  // namespace cltune
