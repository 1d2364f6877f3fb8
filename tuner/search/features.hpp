#pragma once

#include <cstddef>
#include <vector>

#include "tuner/space/config.hpp"

namespace cltune {

/// Describes a config by numbers. Two configs are as far apart in a feature as its values differ,
/// but at most 1, so a feature that holds whole numbers tells only whether they are equal.
class FeatureMap {
 public:
  explicit FeatureMap(const std::vector<Axis>& axes);

  [[nodiscard]] std::size_t size() const { return features_.size(); }
  [[nodiscard]] float value(std::size_t feature, ConfigView config) const;
  /// How much each feature is expected to matter, before any outcome is known.
  [[nodiscard]] std::vector<double> weights() const;
  /// Of the parameters that may be a power of two or not, the share that are; 1 if none may.
  [[nodiscard]] float roundness(ConfigView config) const;

 private:
  /// A number for each value of an axis.
  struct Term {
    std::size_t axis = 0;
    std::vector<float> values;
  };
  struct Feature {
    /// Added up.
    std::vector<Term> terms;
    double weight = 0;
  };

  void add_axis(const Axis& axis, std::size_t position);
  void add_product(const std::vector<Axis>& axes, std::size_t first, std::size_t second);

  std::vector<Feature> features_;
  std::vector<Term> powers_of_two_;
};

}  // namespace cltune
