#pragma once

#include <cstdint>

#include "tuner/estimate/architecture.hpp"

namespace cltune {

/// What a work-group holds while it runs.
struct GroupResources {
  std::int64_t work_items = 1;
  /// For each work-item; 0 if unknown.
  std::int64_t registers = 0;
  std::int64_t local_bytes = 0;
};

[[nodiscard]] std::int64_t waves_in_group(const Architecture& architecture,
                                          std::int64_t work_items);

/// How many such groups a core holds at once; 0 if one does not fit.
[[nodiscard]] std::int64_t resident_groups(const Architecture& architecture,
                                           const GroupResources& group);

/// The most registers that a compiler can give each work-item of a group of this size.
[[nodiscard]] std::int64_t register_budget(const Architecture& architecture,
                                           std::int64_t work_items);

}  // namespace cltune
