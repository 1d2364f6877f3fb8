#pragma once

#include <functional>

#include "tuner/space/config.hpp"

namespace cltune {

/// A set of configs that may be too large to list.
struct ConfigSet {
  /// Every member, or if `member` is set, a random sample of them.
  ConfigList listed;
  /// Decides membership of a set that is not listed whole.
  std::function<bool(ConfigView)> member;
  /// The estimated number of members of such a set.
  double estimated_size = 0;

  [[nodiscard]] bool is_sampled() const { return static_cast<bool>(member); }
  [[nodiscard]] bool contains(ConfigView config) const {
    return member ? member(config) : listed.find(config).has_value();
  }
  /// The members that `keep` accepts.
  [[nodiscard]] ConfigSet filtered(const std::function<bool(ConfigView)>& keep) const;

  [[nodiscard]] double size() const {
    return member ? estimated_size : static_cast<double>(listed.size());
  }
};

}  // namespace cltune
