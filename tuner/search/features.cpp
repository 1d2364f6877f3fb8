#include "tuner/search/features.hpp"

#include <algorithm>
#include <cmath>

namespace cltune {
namespace {

// Where the fit of the weights starts, and what it is drawn back to.
constexpr double kSwitchWeight = 0.25;
constexpr double kEqualityWeight = 0.15;
constexpr double kOrderWeight = 0.7;
constexpr double kPowerOfTwoWeight = 0.2;
constexpr double kProductWeight = 0.3;
constexpr double kUnitWeight = 0.1;
constexpr double kTotalWeight = 2.5;
/// The order of sizes is a blend of their ranks and their logarithms.
constexpr float kLogShare = 0.5;

/// Whether the axis holds several positive numbers, as sizes and counts do.
bool holds_sizes(const Axis& axis) {
  return axis.values.size() > 1 && axis.is_ordered() && axis.values.front().as_real() > 0;
}

double log_span(const Axis& axis) {
  return std::log(axis.values.back().as_real() / axis.values.front().as_real());
}

/// The logarithm of each value over the smallest, in units of `span`.
std::vector<float> log_positions(const Axis& axis, double span) {
  std::vector<float> positions;
  positions.reserve(axis.values.size());
  for (const Value& value : axis.values) {
    const double ratio = value.as_real() / axis.values.front().as_real();
    positions.push_back(span > 0 ? static_cast<float>(std::log(ratio) / span) : 0);
  }
  return positions;
}

/// Names that differ in one letter, as GROUP_X and GROUP_Y do, are taken for sides of one shape.
bool are_sides(const Axis& left, const Axis& right) {
  if (left.name.size() != right.name.size() || left.name.size() < 2) return false;
  int differences = 0;
  for (std::size_t i = 0; i < left.name.size(); ++i) differences += left.name[i] != right.name[i];
  return differences == 1 && holds_sizes(left) && holds_sizes(right);
}

}  // namespace

FeatureMap::FeatureMap(const std::vector<Axis>& axes) {
  std::vector<bool> is_paired(axes.size());
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (axes[i].values.size() > 1) add_axis(axes[i], i);
    for (std::size_t j = i + 1; j < axes.size() && !is_paired[i]; ++j) {
      if (is_paired[j] || !are_sides(axes[i], axes[j])) continue;
      add_product(axes, i, j);
      is_paired[i] = is_paired[j] = true;
    }
  }
}

void FeatureMap::add_axis(const Axis& axis, std::size_t position) {
  const std::size_t count = axis.values.size();
  Term index{position};
  for (std::size_t i = 0; i < count; ++i) index.values.push_back(static_cast<float>(i));
  if (count == 2 || !axis.is_ordered()) {
    features_.push_back({{index}, kSwitchWeight});
    return;
  }
  features_.push_back({{index}, kEqualityWeight});

  Term order = index;
  for (float& value : order.values) value /= static_cast<float>(count - 1);
  if (holds_sizes(axis)) {
    const std::vector<float> logs = log_positions(axis, log_span(axis));
    for (std::size_t i = 0; i < count; ++i) {
      order.values[i] = std::lerp(order.values[i], logs[i], kLogShare);
    }
  }
  features_.push_back({{order}, kOrderWeight});

  // A count of 1 often switches a part of a kernel off.
  if (axis.values.front().as_real() == 1) {
    Term unit{position, std::vector<float>(count)};
    unit.values.front() = 1;
    features_.push_back({{unit}, kUnitWeight});
  }

  Term power{position};
  for (const Value& value : axis.values) {
    int exponent = 0;
    const double mantissa = std::frexp(value.as_real(), &exponent);
    power.values.push_back(mantissa == 0.5 || mantissa == 0 ? 1 : 0);
  }
  if (std::ranges::min(power.values) == std::ranges::max(power.values)) return;
  features_.push_back({{power}, kPowerOfTwoWeight});
  powers_of_two_.push_back(power);
}

void FeatureMap::add_product(const std::vector<Axis>& axes, std::size_t first, std::size_t second) {
  const double span = log_span(axes[first]) + log_span(axes[second]);
  features_.push_back(
      {{{first, log_positions(axes[first], span)}, {second, log_positions(axes[second], span)}},
       kProductWeight});
}

float FeatureMap::value(std::size_t feature, ConfigView config) const {
  float sum = 0;
  for (const Term& term : features_[feature].terms) sum += term.values[config[term.axis]];
  return sum;
}

std::vector<double> FeatureMap::weights() const {
  double total = 0;
  for (const Feature& feature : features_) total += feature.weight;
  // With many parameters each must matter less, or no config would say anything about another.
  const double scale = std::sqrt(kTotalWeight / total);
  std::vector<double> weights;
  weights.reserve(features_.size());
  for (const Feature& feature : features_) weights.push_back(feature.weight * scale);
  return weights;
}

float FeatureMap::roundness(ConfigView config) const {
  float sum = 0;
  for (const Term& term : powers_of_two_) sum += term.values[config[term.axis]];
  return powers_of_two_.empty() ? 1 : sum / static_cast<float>(powers_of_two_.size());
}

}  // namespace cltune
