#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tuner/support/error.hpp"
#include "tuner/sweep/winners.hpp"

namespace cltune {

/// A stored problem's file is there, and cannot be read. Its stored copy would hide the fault.
class BrokenProblem : public InputError {
 public:
  using InputError::InputError;
};

/// Which stored winners a user asks for, as typed.
struct WinnerQuery {
  /// A problem's name or file; empty for all.
  std::string problem;
  /// Words that names_target() takes.
  std::vector<std::string> devices{"all"};
  /// Values that the case, or the winner's config, must have.
  std::vector<Setting> settings;
  /// If it is given, results are checked against it, and `problem` is not read.
  const Problem* loaded = nullptr;
  /// If it is given, only results under this imposed profile, in its canonical spelling.
  std::string profile;
  Objective objective = Objective::time;
};

/// The latest stored problem of that name, else the built-in one, if there is either.
[[nodiscard]] std::optional<Problem> problem_named(const std::string& name, const Store& store,
                                                   const std::vector<Study>& studies);

/// Throws InputError for a problem, device or setting that neither cltune nor the store knows.
[[nodiscard]] Winners query_winners(const Store& store, const WinnerQuery& query);

/// Says which of the query's cases have a fastest config and no winner for its objective, and how
/// to get one. Empty if there are none.
[[nodiscard]] std::string describe_lacking_winners(const Store& store, const WinnerQuery& query);

/// The version of a problem that exports and checks use. For a stored name, that is the file or the
/// built-in problem that was last swept here, else the newest stored version, which `notes` then
/// explains. Throws InputError.
[[nodiscard]] Problem stored_problem(const Store& store, const std::string& name_or_path,
                                     std::vector<std::string>& notes);

/// The best of every study of the problem's name that the query's devices and settings select,
/// stale or not, the last opened first. Throws as query_winners() does.
[[nodiscard]] std::vector<Result> stored_results(const Store& store, const Problem& problem,
                                                 const WinnerQuery& query);

}  // namespace cltune
