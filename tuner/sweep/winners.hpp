#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "results/store.hpp"

namespace cltune {

/// Names the hardware and runtime, whatever the driver's version.
[[nodiscard]] std::string device_of(const Target& target);

/// The driver that the last sweep here found, by device_of().
[[nodiscard]] std::map<std::string, std::string> present_drivers(const std::vector<Study>& studies);

/// Whether the problem would still run just what the result's winner ran.
[[nodiscard]] bool is_result_of(const Problem& problem, const Result& result);

/// Compares digits as numbers, so that 9x9 comes before 11x11.
struct NaturalOrder {
  bool operator()(const std::string& left, const std::string& right) const;
};

/// Sorts as the numbers in a version do, however long they are: 550.54 comes before 550.127.
[[nodiscard]] std::vector<std::pair<std::size_t, std::string>> version_order(
    const std::string& version);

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
                                   const Problem* problem = nullptr,
                                   Objective objective = Objective::time);
/// The same, for a caller who has read all of the store's studies.
[[nodiscard]] Winners find_winners(const Store& store, const std::vector<Study>& studies,
                                   const std::function<bool(const Study&)>& wanted,
                                   const Problem* problem, Objective objective);

}  // namespace cltune
