#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tuner/sweep/winners.hpp"

namespace cltune {

/// Which stored winners a user asks for, as typed.
struct WinnerQuery {
  /// A problem's name or file; empty for all.
  std::string problem;
  /// Words that names_target() takes.
  std::vector<std::string> devices{"all"};
  /// Values that the case, or the winner's config, must have.
  std::vector<Setting> settings;
};

/// The latest stored problem of that name, else the built-in one, if there is either.
[[nodiscard]] std::optional<Problem> problem_named(const std::string& name, const Store& store,
                                                   const std::vector<Study>& studies);

/// Throws InputError for a problem, device or setting that neither cltune nor the store knows.
[[nodiscard]] Winners query_winners(const Store& store, const WinnerQuery& query);

}  // namespace cltune
