#include "tuner/sweep/winners.hpp"

#include <algorithm>
#include <cstring>
#include <set>

#include "tuner/space/catalogue.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/identity.hpp"

namespace cltune {
namespace {

/// Names the hardware and runtime, whatever the driver's version.
std::string device_of(const Target& target) {
  return fmt::format("{}\n{}\n{}", target.name, target.platform, target.compute_units);
}

std::string place_of(const Study& study) {
  return join({study.problem, device_of(study.target), describe(study.the_case)}, "\n");
}

std::optional<Problem> present_problem(const Study& study) {
  try {
    return load_problem(study.origin.empty() ? study.problem : study.origin);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

bool is_result_of(const Problem& problem, const Result& result) {
  try {
    const Space space(problem, result.study.the_case, result.study.target);
    if (space.refusal() != nullptr) return false;
    const TrialPlanner planner(space);
    return study_key(planner) == result.study.key &&
           current_config(planner, result.winner->config, result.winner->plan_key);
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

Winners find_winners(const Store& store, const std::function<bool(const Study&)>& wanted,
                     const Problem* problem) {
  std::map<std::string, std::string> latest_driver;
  std::map<std::string, std::optional<Problem>> problems;
  std::set<std::string> answered;
  std::set<std::string> stale;
  Winners winners;
  for (const Study& study : store.studies()) {
    const std::string& driver =
        latest_driver.try_emplace(device_of(study.target), study.target.driver).first->second;
    const std::string place = place_of(study);
    if (!wanted(study) || answered.contains(place)) continue;
    std::optional<Result> result = store.best(study);
    if (!result) continue;
    if (problem == nullptr && !problems.contains(study.problem)) {
      problems[study.problem] = present_problem(study);
    }
    const std::optional<Problem>& found = problems[study.problem];
    const Problem* present = problem != nullptr ? problem : found ? &*found : nullptr;
    if (driver != study.target.driver || (present != nullptr && !is_result_of(*present, *result))) {
      stale.insert(place);
      continue;
    }
    answered.insert(place);
    stale.erase(place);
    winners.current.push_back(std::move(*result));
  }
  winners.stale = stale.size();
  // Compares digits as numbers, so that 9x9 comes before 11x11.
  std::ranges::sort(winners.current, [](const Result& left, const Result& right) {
    return ::strverscmp(place_of(left.study).c_str(), place_of(right.study).c_str()) < 0;
  });
  return winners;
}

}  // namespace cltune
