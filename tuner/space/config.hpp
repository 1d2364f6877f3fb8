#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tuner/space/named_values.hpp"

namespace cltune {

/// For each parameter, the index of its value.
using Config = std::vector<std::uint16_t>;
using ConfigView = std::span<const std::uint16_t>;

/// A parameter and the values that it takes in one case. Numbers ascend.
struct Axis {
  std::string name;
  std::vector<Value> values;

  /// Whether neighbouring values are alike, as numbers are and names are not.
  [[nodiscard]] bool is_ordered() const;
};

[[nodiscard]] NamedValues values_of(const std::vector<Axis>& axes, ConfigView config);
/// Empty unless the values give each axis one of its own.
[[nodiscard]] std::optional<Config> config_of(const std::vector<Axis>& axes,
                                              const NamedValues& values);

/// The same, with the first value of each axis that is not named, and other names ignored.
[[nodiscard]] std::optional<Config> completed_config_of(const std::vector<Axis>& axes,
                                                        const NamedValues& values);

/// Configs in ascending order, packed so that millions fit.
class ConfigList {
 public:
  explicit ConfigList(std::size_t axis_count = 0) : width_(axis_count) {}

  /// The config must sort after those before it.
  void push_back(ConfigView config) {
    indices_.insert(indices_.end(), config.begin(), config.end());
    ++size_;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] ConfigView operator[](std::size_t position) const {
    return ConfigView(indices_).subspan(position * width_, width_);
  }
  [[nodiscard]] Config at(std::size_t position) const {
    const ConfigView view = (*this)[position];
    return {view.begin(), view.end()};
  }
  [[nodiscard]] std::optional<std::size_t> find(ConfigView config) const;

 private:
  std::size_t width_;
  std::size_t size_ = 0;
  std::vector<std::uint16_t> indices_;
};

/// Up to `count` of the configs, the most like `wanted` first. Numbers are compared by their
/// ratio, a different name counts for more than any ratio, and an unnamed parameter stays low.
[[nodiscard]] std::vector<Config> nearest_configs(const std::vector<Axis>& axes,
                                                  const ConfigList& configs,
                                                  const NamedValues& wanted, std::size_t count);

}  // namespace cltune
