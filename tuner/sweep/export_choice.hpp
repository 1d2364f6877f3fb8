#pragma once

#include <string>
#include <vector>

#include "tuner/sweep/winner_query.hpp"

namespace cltune {

/// The winners that are fit to ship, all of one version of a problem.
struct ExportChoice {
  Problem problem;
  /// One for each device and case, sorted by those.
  std::vector<Result> winners;
  /// What was left out and why, and which version was taken if that is not plain.
  std::vector<std::string> warnings;
  /// What the required devices lack.
  std::vector<std::string> gaps;
};

/// Of several drivers, the newest wins. Each device that a word of `required` names must have every
/// case that the query asks for or that another device has, unless it cannot run that case.
/// Throws as stored_problem() and stored_results() do.
[[nodiscard]] ExportChoice choose_for_export(const Store& store, const WinnerQuery& query,
                                             const std::vector<std::string>& required = {});

}  // namespace cltune
