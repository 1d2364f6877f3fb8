#pragma once

#include <functional>
#include <vector>

#include "results/store.hpp"

namespace cltune {

struct Winners {
  /// By problem, device and case.
  std::vector<Result> current;
  /// Cases whose only results are of a kernel, problem or driver that has since changed.
  std::size_t stale = 0;
};

/// The stored winners of the studies that `wanted` accepts. It needs no device. A result is checked
/// against `problem` if that is given, else against its problem file if that is still there.
[[nodiscard]] Winners find_winners(const Store& store,
                                   const std::function<bool(const Study&)>& wanted,
                                   const Problem* problem = nullptr);

}  // namespace cltune
