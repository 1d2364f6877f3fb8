#include "tuner/space/config.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace cltune {
namespace {

std::vector<double> distances_along(const Axis& axis, const Value* wanted) {
  constexpr double kDifferentName = 1000;
  const auto scale = [](const Value& value) { return std::asinh(2 * value.as_real()); };
  std::vector<double> distances;
  for (const Value& value : axis.values) {
    if (wanted == nullptr) {
      distances.push_back(1e-3 * static_cast<double>(distances.size()));
    } else if (value.is_number() && wanted->is_number()) {
      // Squared, so that two parameters each give a little before one gives a lot.
      distances.push_back(std::pow(scale(value) - scale(*wanted), 2));
    } else {
      distances.push_back(value == *wanted ? 0 : kDifferentName);
    }
  }
  return distances;
}

}  // namespace

bool Axis::is_ordered() const {
  return std::ranges::all_of(values, &Value::is_number);
}

NamedValues values_of(const std::vector<Axis>& axes, ConfigView config) {
  NamedValues values;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    values.push_back({axes[i].name, axes[i].values[config[i]]});
  }
  return values;
}

std::optional<Config> config_of(const std::vector<Axis>& axes, const NamedValues& values) {
  const auto is_named = [&](const Axis& axis) { return find_value(values, axis.name) != nullptr; };
  if (values.size() != axes.size() || !std::ranges::all_of(axes, is_named)) return std::nullopt;
  return completed_config_of(axes, values);
}

std::optional<Config> completed_config_of(const std::vector<Axis>& axes,
                                          const NamedValues& values) {
  Config config;
  for (const Axis& axis : axes) {
    const Value* value = find_value(values, axis.name);
    const auto found =
        value != nullptr ? std::ranges::find(axis.values, *value) : axis.values.begin();
    if (found == axis.values.end()) return std::nullopt;
    config.push_back(static_cast<std::uint16_t>(found - axis.values.begin()));
  }
  return config;
}

std::optional<std::size_t> ConfigList::find(ConfigView config) const {
  std::size_t low = 0;
  for (std::size_t high = size_; low < high;) {
    const std::size_t middle = (low + high) / 2;
    if (std::ranges::lexicographical_compare((*this)[middle], config)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  if (low == size_ || !std::ranges::equal((*this)[low], config)) return std::nullopt;
  return low;
}

std::vector<Config> nearest_configs(const std::vector<Axis>& axes, const ConfigList& configs,
                                    const NamedValues& wanted, std::size_t count) {
  std::vector<std::vector<double>> distances;
  distances.reserve(axes.size());
  for (const Axis& axis : axes) {
    distances.push_back(distances_along(axis, find_value(wanted, axis.name)));
  }
  std::vector<std::pair<double, std::size_t>> ranked(configs.size());
  for (std::size_t position = 0; position < configs.size(); ++position) {
    double sum = 0;
    for (std::size_t i = 0; i < axes.size(); ++i) sum += distances[i][configs[position][i]];
    ranked[position] = {sum, position};
  }
  count = std::min(count, ranked.size());
  std::ranges::partial_sort(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(count));
  std::vector<Config> nearest;
  nearest.reserve(count);
  for (std::size_t i = 0; i < count; ++i) nearest.push_back(configs.at(ranked[i].second));
  return nearest;
}

}  // namespace cltune
