#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "results/store.hpp"
#include "tuner/estimate/limits.hpp"

namespace cltune {

/// A stored winner that suits another case.
struct TunedChoice {
  Config config;
  /// The case that it was tuned for.
  Case tuned_for;
  /// 0 if that is this very case; else how unlike it is.
  double distance = 0;
  /// Its time, scaled to this case's amount of data.
  double expected_ms = 0;
  /// What it was found to be off by, if it was tuned within a limit and not the tolerance.
  std::optional<double> error;
  /// What it won.
  Objective objective = Objective::time;
  /// Under a meter, with the time scaled as above.
  std::optional<EnergyPoint> expected_load;
};

/// The current winner on the space's target whose case is the most like the space's, among those
/// that are valid in it. Cases are alike only if their type and build-time sizes are equal.
/// Where there is none for the objective, it is the fastest.
[[nodiscard]] std::optional<TunedChoice> choose_tuned_config(const Space& space, const Store& store,
                                                             Objective objective = Objective::time);

/// The problem's current winners on the target, for a caller who chooses for many cases.
[[nodiscard]] std::vector<Result> winners_on(const Target& target, const Problem& problem,
                                             const Store& store,
                                             Objective objective = Objective::time);

/// Which other cases a config may be borrowed from.
using CaseTest = std::function<bool(const Case&)>;

[[nodiscard]] std::optional<TunedChoice> choose_tuned_config(const Space& space,
                                                             const std::vector<Result>& winners,
                                                             const CaseTest& is_near);

/// A winner that comes with cltune.
struct ShippedChoice {
  Config config;
  /// What it was tuned for.
  Study study;
};

/// The shipped winners that are valid in the space, whatever version of the kernel they were tuned
/// with: those of its device, then of its architecture, vendor and type, each by the nearest case.
[[nodiscard]] std::vector<ShippedChoice> shipped_configs(const Space& space);

/// The first of those that is within the limits.
[[nodiscard]] std::optional<ShippedChoice> choose_shipped_config(const Space& space,
                                                                 const Limits& limits,
                                                                 const CaseTest& is_near = {});

}  // namespace cltune
