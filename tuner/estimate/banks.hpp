#pragma once

#include <array>
#include <cstdint>

#include "tuner/estimate/architecture.hpp"

namespace cltune {

/// One load or store, as a work-group issues it.
struct AccessPattern {
  bool is_local = false;
  std::int64_t bytes = 0;
  /// The bytes between neighbouring work-items' addresses, in each dimension.
  std::array<std::int64_t, 3> strides{};
  /// The part of the group that has work.
  std::array<std::int64_t, 3> group_sides{1, 1, 1};
  /// Work-items in a row of the group, with those that have none.
  std::int64_t row_items = 1;

  friend bool operator==(const AccessPattern&, const AccessPattern&) = default;
};

/// The fewest cycles for which one wave's access keeps a set of banks busy. A bank gives one word
/// in a cycle, to any number of work-items.
[[nodiscard]] double bank_cycles(const Architecture& architecture, const AccessPattern& access);

}  // namespace cltune
