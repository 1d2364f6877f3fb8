#pragma once

#include <functional>
#include <vector>

#include "results/store.hpp"

namespace cltune {

struct Winners {
  /// By problem, device, driver and case. Only imports give a device several drivers.
  std::vector<Result> current;
  /// Cases whose only results are of a kernel, problem or driver that has since changed.
  std::size_t stale = 0;
};

/// The stored winners of the studies that `wanted` accepts. It needs no device. A result is checked
/// against `problem` if that is given, else against its problem file if that is still there.
/// An imported result has no file here, and no driver makes it stale.
[[nodiscard]] Winners find_winners(const Store& store,
                                   const std::function<bool(const Study&)>& wanted,
                                   const Problem* problem = nullptr);
/// The same, for a caller who has read all of the store's studies.
[[nodiscard]] Winners find_winners(const Store& store, const std::vector<Study>& studies,
                                   const std::function<bool(const Study&)>& wanted,
                                   const Problem* problem);

}  // namespace cltune
