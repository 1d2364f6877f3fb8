#include "tuner/sweep/winner_query.hpp"

#include <algorithm>

#include "tuner/space/catalogue.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/device_selection.hpp"

namespace cltune {
namespace {

bool has_settings(const Result& result, const std::vector<CaseField>& fields,
                  const std::vector<Setting>& settings) {
  std::map<std::string, bool> is_met;
  for (const Setting& setting : settings) {
    const auto field = std::ranges::find(fields, setting.name, &CaseField::name);
    const bool is_field = field != fields.end();
    const Value* value = find_value(result.study.the_case, setting.name);
    if (value == nullptr && !is_field) value = find_value(result.winner->config, setting.name);
    bool& met = is_met[setting.name];
    for (const std::string& text : setting.values) {
      met |= value != nullptr && (is_field ? std::ranges::count(field->parse(text), *value) > 0
                                           : match_value({*value}, text) != nullptr);
    }
  }
  return std::ranges::all_of(is_met, [](const auto& entry) { return entry.second; });
}

void check_device_words(const std::vector<std::string>& words, const std::vector<Study>& studies) {
  for (const std::string& word : words) {
    const auto is_named = [&](const Study& study) { return names_target(word, study.target); };
    if (studies.empty() || is_device_type(word) || std::ranges::any_of(studies, is_named)) continue;
    std::vector<std::string> names;
    for (const Study& study : studies) {
      if (std::ranges::count(names, study.target.name) == 0) names.push_back(study.target.name);
    }
    throw InputError("no stored device matches \"{}\"; there are: {}", word, join(names));
  }
}

/// The problem that tells how a study's case is typed. One from a T4 file borrows a namesake.
std::optional<Problem> describing_problem(const Store& store, const std::vector<Study>& studies,
                                          const Study& study) {
  return study.has_problem ? store.problem_of(study) : problem_named(study.problem, store, studies);
}

void check_settings(const Problem& problem, const std::vector<Setting>& settings) {
  problem.check_names(settings);
  (void)select_cases(problem.case_fields, settings);
}

}  // namespace

std::optional<Problem> problem_named(const std::string& name, const Store& store,
                                     const std::vector<Study>& studies) {
  for (const Study& study : studies) {
    if (study.problem == name && study.has_problem) return store.problem_of(study);
  }
  if (std::ranges::count(builtin_problem_names(), name) > 0) return load_problem(name);
  return std::nullopt;
}

Winners query_winners(const Store& store, const WinnerQuery& query) {
  const std::vector<Study> studies = store.studies();
  check_device_words(query.devices, studies);
  std::optional<Problem> given;
  if (!query.problem.empty() && std::ranges::count(studies, query.problem, &Study::problem) == 0) {
    given = load_problem(query.problem);
  }
  const std::string& name = given ? given->name : query.problem;
  const auto is_named = [&](const Study& study) { return name.empty() || study.problem == name; };

  // Settings can be checked against one problem only, and another tuner has names of its own.
  const auto first = std::ranges::find_if(studies, is_named);
  const bool has_one_problem = std::ranges::all_of(studies, [&](const Study& study) {
    return !is_named(study) || (study.problem == first->problem && !study.is_foreign());
  });
  if (has_one_problem && !query.settings.empty()) {
    const std::optional<Problem> problem =
        given || first == studies.end() ? given : describing_problem(store, studies, *first);
    if (problem) check_settings(*problem, query.settings);
  }

  const auto is_wanted = [&](const Study& study) {
    return is_named(study) && std::ranges::any_of(query.devices, [&](const auto& word) {
             return names_target(word, study.target);
           });
  };
  Winners winners = find_winners(store, studies, is_wanted, given ? &*given : nullptr);
  if (query.settings.empty()) return winners;
  std::map<std::int64_t, std::vector<CaseField>> fields;
  std::erase_if(winners.current, [&](const Result& result) {
    const auto [entry, is_new] = fields.try_emplace(result.study.problem_id);
    if (is_new) {
      const auto problem = given ? given : describing_problem(store, studies, result.study);
      if (problem) entry->second = problem->case_fields;
    }
    return !has_settings(result, entry->second, query.settings);
  });
  return winners;
}

}  // namespace cltune
