#include "tuner/sweep/export_choice.hpp"

#include <algorithm>
#include <set>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/device_selection.hpp"

namespace cltune {
namespace {

constexpr std::string_view kOtherVersion =
    "stale: tuned for another version of the kernel or problem";

bool has_valid_config(const Problem& problem, const Result& result) {
  try {
    const Space space(problem, result.study.the_case, result.study.target);
    const auto config = config_of(space.axes(), result.winner->config);
    return space.refusal() == nullptr && config && space.broken_by(*config) == nullptr;
  } catch (const InputError&) {
    return false;
  }
}

/// Empty if the result is fit to export.
std::string_view reason_to_leave_out(const Store& store, Problem& problem, const Result& result,
                                     const std::map<std::string, std::string>& drivers) {
  const Study& study = result.study;
  if (study.is_foreign()) return "another tuner's times, from a T4 file";
  const auto driver = drivers.find(device_of(study.target));
  const bool is_own = study.imported_from.empty();
  if (is_own && driver != drivers.end() && driver->second != study.target.driver) {
    return "stale: that driver has been replaced";
  }
  problem.supplied = store.supplied_of(study);
  // A checked-in file must outlast releases that make their keys in another way.
  const bool is_same_text = !is_own && store.id_of(problem) == result.winner->problem_id;
  if (!is_same_text && !is_result_of(problem, result)) return kOtherVersion;
  if (!has_valid_config(problem, result)) return "the config is not in the problem's space";
  if (study.verified_by == Verification::none) return "unverified: the problem has no reference";
  if (result.fpga && result.fpga->verified_on.empty()) return "unverified: the design never ran";
  if (!result.time_low_ms) return "unconfirmed: the sweep was cut short";
  if (study.target.emulated && result.source == Source::measured) return "timed on an emulator";
  return {};
}

auto standing_for_export(const Result& result) {
  return std::tuple(result.source, version_order(result.study.target.driver),
                    result.study.imported_from.empty());
}

std::string export_place(const Study& study) {
  return device_of(study.target) + "\n" + describe(study.the_case);
}

/// One warning for each device, driver and reason.
class Omissions {
 public:
  void add(const Study& study, std::string_view reason) {
    const Target& target = study.target;
    const std::string driver = target.driver.empty() ? "" : " (driver " + target.driver + ")";
    cases_[fmt::format("on {}{}: {}", target.name, driver, reason)].insert(
        describe_values(study.the_case));
  }

  void append_to(std::vector<std::string>& warnings) const {
    for (const auto& [why, cases] : cases_) {
      warnings.push_back(fmt::format("left out {} {}", join({cases.begin(), cases.end()}), why));
    }
  }

 private:
  std::map<std::string, std::set<std::string, NaturalOrder>> cases_;
};

/// A case, and the values of it that a winner must have.
struct NeededCase {
  Case whole;
  NamedValues named;
};

std::vector<NeededCase> needed_cases(const ExportChoice& choice,
                                     const std::vector<Setting>& settings) {
  std::vector<NeededCase> needed;
  const auto add = [&](const Case& whole, const NamedValues& named) {
    const auto is_implied = [&](const NeededCase& other) {
      return std::ranges::all_of(named, [&](const NamedValue& value) {
        return std::ranges::count(other.named, value) > 0;
      });
    };
    if (std::ranges::none_of(needed, is_implied)) needed.push_back({whole, named});
  };
  for (const Result& winner : choice.winners) add(winner.study.the_case, winner.study.the_case);
  for (const Case& whole : select_cases(choice.problem.case_fields, settings)) {
    NamedValues named = whole;
    std::erase_if(named, [&](const NamedValue& value) {
      return std::ranges::count(settings, value.name, &Setting::name) == 0;
    });
    if (!named.empty()) add(whole, named);
  }
  return needed;
}

/// Empty if the device lacks nothing.
std::string gap_of(const Target& target, const ExportChoice& choice,
                   const std::vector<NeededCase>& needed) {
  std::vector<const Case*> held;
  for (const Result& winner : choice.winners) {
    if (device_of(winner.study.target) == device_of(target)) held.push_back(&winner.study.the_case);
  }
  if (held.empty()) return target.name + " has no result that can be exported";
  std::vector<std::string> missing;
  for (const NeededCase& one : needed) {
    const bool is_held = std::ranges::any_of(held, [&](const Case* the_case) {
      return std::ranges::all_of(one.named, [&](const NamedValue& value) {
        return std::ranges::count(*the_case, value) > 0;
      });
    });
    if (!is_held && Space(choice.problem, one.whole, target).refusal() == nullptr) {
      missing.push_back(describe_values(one.named));
    }
  }
  return missing.empty() ? "" : target.name + " lacks " + join(missing);
}

void find_gaps(const std::vector<Result>& results, const WinnerQuery& query,
               const std::vector<std::string>& required, ExportChoice& choice) {
  const std::vector<NeededCase> needed = needed_cases(choice, query.settings);
  std::set<std::string> seen;
  for (const std::string& word : required) {
    bool is_known = false;
    for (const Result& result : results) {
      const Target& target = result.study.target;
      if (result.study.is_foreign() || !names_target(word, target)) continue;
      is_known = true;
      if (!seen.insert(device_of(target)).second) continue;
      if (std::string gap = gap_of(target, choice, needed); !gap.empty()) {
        choice.gaps.push_back(std::move(gap));
      }
    }
    if (!is_known) choice.gaps.push_back(fmt::format("no result is of \"{}\"", word));
  }
}

}  // namespace

ExportChoice choose_for_export(const Store& store, const WinnerQuery& query,
                               const std::vector<std::string>& required) {
  ExportChoice choice;
  choice.problem = query.loaded != nullptr ? *query.loaded
                                           : stored_problem(store, query.problem, choice.warnings);
  const std::vector<Result> results = stored_results(store, choice.problem, query);
  const std::map<std::string, std::string> drivers = present_drivers(store.studies());
  std::map<std::string, const Result*, NaturalOrder> answers;
  std::vector<std::string_view> reasons;
  reasons.reserve(results.size());
  for (const Result& result : results) {
    reasons.push_back(reason_to_leave_out(store, choice.problem, result, drivers));
    if (!reasons.back().empty()) continue;
    const Result*& answer = answers[export_place(result.study)];
    if (answer == nullptr || standing_for_export(result) > standing_for_export(*answer)) {
      answer = &result;
    }
  }
  choice.problem.supplied = {};

  Omissions omissions;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Study& study = results[i].study;
    const auto answer = answers.find(export_place(study));
    const Target* chosen = answer != answers.end() ? &answer->second->study.target : nullptr;
    // What was tuned again with the same driver is no loss.
    const bool is_redone = chosen != nullptr && chosen->driver == study.target.driver;
    if (is_redone && (reasons[i].empty() || reasons[i] == kOtherVersion)) continue;
    omissions.add(study, chosen == nullptr || !reasons[i].empty()
                             ? std::string(reasons[i])
                             : "driver " + chosen->driver + " takes its place");
  }
  omissions.append_to(choice.warnings);
  choice.winners.reserve(answers.size());
  for (const auto& [place, answer] : answers) choice.winners.push_back(*answer);
  if (!required.empty()) find_gaps(results, query, required, choice);
  return choice;
}

}  // namespace cltune
