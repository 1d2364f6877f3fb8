#include "tuner/sweep/identity.hpp"

#include "tuner/support/hash.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

/// Changing how candidates are timed makes stored times incomparable, and must change this.
constexpr std::string_view kTimingMethod = "cold caches, median, 1";

}  // namespace

std::string study_key(const TrialPlanner& planner) {
  const Space& space = planner.space();
  const Problem& problem = space.problem();
  return fingerprint(join(
      {std::string(kTimingMethod), space.target().key(), problem.name, describe(space.the_case()),
       problem.candidate.source, problem.candidate.options, fingerprint_of(planner.references())},
      "\n"));
}

std::string plan_key(const TrialPlanner& planner, ConfigView config) {
  Plan plan = plan_of(planner.space(), config);
  plan.program.source.clear();
  return fingerprint_of({plan});
}

std::optional<Config> current_config(const TrialPlanner& planner, const NamedValues& config,
                                     const std::string& stored_plan_key) {
  std::optional<Config> current = config_of(planner.space().axes(), config);
  const bool is_same = current && planner.space().broken_by(*current) == nullptr &&
                       plan_key(planner, *current) == stored_plan_key;
  return is_same ? current : std::nullopt;
}

}  // namespace cltune
