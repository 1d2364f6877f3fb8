#pragma once

#include <string>

#include "tuner/space/planner.hpp"

namespace cltune {

/// Covers all that a study's trials share: the target, the case, the sources, the reference with
/// its data and tolerance, and the timing method. Lists of values and constraints are left out, so
/// that widening a space keeps its trials.
[[nodiscard]] std::string study_key(const TrialPlanner& planner);

/// Covers the rest of a trial's identity: its macros, launches and arguments.
[[nodiscard]] std::string plan_key(const TrialPlanner& planner, ConfigView config);

/// The config of a stored trial, if it is still in the space and would still run the same plan.
[[nodiscard]] std::optional<Config> current_config(const TrialPlanner& planner,
                                                   const NamedValues& config,
                                                   const std::string& stored_plan_key);

}  // namespace cltune
