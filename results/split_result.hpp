#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "results/energy.hpp"
#include "tuner/space/case.hpp"
#include "tuner/space/target.hpp"

namespace cltune {

class Database;

/// One whole job, from host memory to host memory.
struct JobCost {
  double time_ms = 0;
  /// Of all the split's devices, idle ones too. Empty if the objective is time.
  std::optional<double> energy_mj;
};

/// One device of a split.
struct SplitMember {
  std::string study_key;
  Target target;
  /// When it does the whole job.
  NamedValues alone_config;
  JobCost alone;
  /// When it shares the job. It may have no rows.
  NamedValues config;
  std::size_t rows = 0;
};

/// How one case is best shared between some devices, and whether that beats each of them.
struct SplitResult {
  /// Covers the members' studies, in any order, and the objective.
  std::string key;
  /// Covers the rest of what was compared: the configs, the halo and the meters.
  std::string contest_key;
  std::string problem;
  Case the_case;
  Objective objective = Objective::time;
  std::vector<SplitMember> members;
  JobCost together;
  /// The member that is best by itself, and the shared job's cost relative to that one's.
  std::size_t best_alone = 0;
  double ratio = 1;
  bool wins = false;
  std::vector<std::string> meters;
  std::string command;
  std::string created_at;
  std::string imported_from;

  [[nodiscard]] std::size_t rows() const;
};

/// What the store keeps of it beside its key, problem, objective and origin.
[[nodiscard]] std::string split_record(const SplitResult& result);

/// As `--json` shows it.
[[nodiscard]] Json json_of(const SplitResult& result);

/// Copies the splits that `ours` lacks. Those swept there are marked as imported from `label`.
void merge_splits(Database& ours, const Database& theirs, const std::string& label);

}  // namespace cltune
