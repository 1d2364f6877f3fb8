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

std::string place_of(const Study& study) {
  return join({study.problem, device_of(study.target), describe(study.the_case)}, "\n");
}

/// Tells whether results are those of their problem as it is now. Ask for the oldest first.
class ProblemCheck {
 public:
  ProblemCheck(const Store& store, const std::vector<Study>& studies, const Problem* given)
      : store_(store), given_(given) {
    for (const Study& study : studies) {
      if (study.imported_from.empty()) latest_files_.try_emplace(study.problem, study.origin);
    }
  }

  bool accepts(const Result& result) {
    if (result.study.is_foreign()) return true;
    const Version& version = version_for(result.study);
    if (!version.problem) return true;
    // Planning takes far longer than the rest. Once one result shows that this release plans as the
    // one that stored it did, later results of the very same problem need none.
    const bool is_unedited = version.id == result.winner->problem_id;
    const std::pair key(&version, result.study.imported_from);
    if (is_unedited && proven_.contains(key)) return true;
    const bool is_current = is_result_of(*version.problem, result);
    if (is_current && is_unedited) proven_.insert(key);
    return is_current;
  }

 private:
  /// The present problem with what one sweep supplied, and its id if the store has just that.
  struct Version {
    std::optional<Problem> problem;
    std::optional<std::int64_t> id;
  };

  /// Empty if there is nothing to check against. Another machine's paths mean nothing here.
  [[nodiscard]] std::string file_of(const Study& study) const {
    if (store_.is_text()) return "";
    const auto own = latest_files_.find(study.problem);
    const bool is_own = study.imported_from.empty() && own != latest_files_.end();
    const std::string& origin = is_own ? own->second : study.origin;
    if (!origin.empty()) return is_own ? origin : "";
    return std::ranges::count(builtins_, study.problem) > 0 ? study.problem : "";
  }

  const Problem* present_problem(const std::string& file) {
    if (given_ != nullptr || file.empty()) return given_;
    const auto [entry, is_new] = loaded_.try_emplace(file);
    try {
      if (is_new) entry->second = load_problem(file);
    } catch (const InputError&) {
      // A result whose problem file is absent or unreadable stays current.
    }
    return entry->second ? &*entry->second : nullptr;
  }

  const Version& version_for(const Study& study) {
    const Problem* present = present_problem(file_of(study));
    const auto [entry, is_new] = versions_.try_emplace({present, study.problem_id});
    Version& version = entry->second;
    if (is_new && present != nullptr) {
      version.problem = *present;
      version.problem->supplied = store_.supplied_of(study);
      version.id = store_.id_of(*version.problem);
    }
    return version;
  }

  const Store& store_;
  const Problem* given_;
  std::vector<std::string> builtins_ = builtin_problem_names();
  /// By the problem's name.
  std::map<std::string, std::string> latest_files_;
  std::map<std::string, std::optional<Problem>> loaded_;
  std::map<std::pair<const Problem*, std::int64_t>, Version> versions_;
  std::set<std::pair<const Version*, std::string>> proven_;
};

}  // namespace

std::string device_of(const Target& target) {
  return fmt::format("{}\n{}\n{}", target.name, target.platform, target.compute_units);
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

std::map<std::string, std::string> present_drivers(const std::vector<Study>& studies) {
  std::map<std::string, std::string> drivers;
  for (const Study& study : studies) {
    if (study.imported_from.empty())
      drivers.try_emplace(device_of(study.target), study.target.driver);
  }
  return drivers;
}

bool NaturalOrder::operator()(const std::string& left, const std::string& right) const {
  // The long start that they share is skipped, up to the number in which they differ.
  auto at = static_cast<std::size_t>(std::ranges::mismatch(left, right).in1 - left.begin());
  while (at > 0 && left[at - 1] >= '0' && left[at - 1] <= '9') --at;
  return ::strverscmp(left.c_str() + at, right.c_str() + at) < 0;
}

std::vector<std::pair<std::size_t, std::string>> version_order(const std::string& version) {
  constexpr const char* kDigits = "0123456789";
  std::vector<std::pair<std::size_t, std::string>> numbers;
  for (std::size_t at = 0; (at = version.find_first_of(kDigits, at)) != std::string::npos;) {
    const std::size_t end = std::min(version.find_first_not_of(kDigits, at), version.size());
    const std::size_t start = std::min(version.find_first_not_of('0', at), end);
    numbers.emplace_back(end - start, version.substr(start, end - start));
    at = end;
  }
  return numbers;
}

Winners find_winners(const Store& store, const std::function<bool(const Study&)>& wanted,
                     const Problem* problem, Objective objective) {
  return find_winners(store, store.studies(), wanted, problem, objective);
}

Winners find_winners(const Store& store, const std::vector<Study>& studies,
                     const std::function<bool(const Study&)>& wanted, const Problem* problem,
                     Objective objective) {
  std::vector<Result> results;
  results.reserve(studies.size());
  {
    const Snapshot snapshot = store.snapshot();
    for (std::size_t i = studies.size(); i-- > 0;) {
      if (!wanted(studies[i])) continue;
      if (auto result = store.best(studies[i], objective)) results.push_back(std::move(*result));
    }
  }
  const std::map<std::string, std::string> drivers = present_drivers(studies);
  ProblemCheck check(store, studies, problem);
  std::map<std::string, Result*, NaturalOrder> answers;
  std::set<std::string> stale;
  for (Result& result : results) {
    const Study& study = result.study;
    const std::string device = device_of(study.target);
    const auto driver = drivers.find(device);
    const bool is_own = study.imported_from.empty();
    const bool is_replaced =
        is_own && driver != drivers.end() && driver->second != study.target.driver;
    if (is_replaced || !check.accepts(result)) {
      stale.insert(place_of(study));
      continue;
    }
    // The later study answers, but never an imported one in place of our own.
    Result*& answer =
        answers[join({study.problem, device, study.target.driver, describe(study.the_case)}, "\n")];
    if (answer == nullptr || is_own || !answer->study.imported_from.empty()) answer = &result;
  }
  Winners winners;
  winners.current.reserve(answers.size());
  for (const auto& [place, answer] : answers) {
    if (!stale.empty()) stale.erase(place_of(answer->study));
    winners.current.push_back(std::move(*answer));
  }
  winners.stale = stale.size();
  return winners;
}

}  // namespace cltune
