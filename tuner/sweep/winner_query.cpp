#include "tuner/sweep/winner_query.hpp"

#include <algorithm>

#include "tuner/space/catalogue.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/device_selection.hpp"

namespace cltune {
namespace {

bool has_settings(const Result& result, const Problem& problem,
                  const std::vector<Setting>& settings) {
  std::map<std::string, bool> is_met;
  for (const Setting& setting : settings) {
    const auto field = std::ranges::find(problem.case_fields, setting.name, &CaseField::name);
    const bool is_field = field != problem.case_fields.end();
    const Value* value =
        find_value(is_field ? result.study.the_case : result.winner->config, setting.name);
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

}  // namespace

Winners query_winners(const Store& store, const WinnerQuery& query) {
  const std::vector<Study> studies = store.studies();
  check_device_words(query.devices, studies);
  const auto stored = std::ranges::find(studies, query.problem, &Study::problem);
  std::optional<Problem> given;
  if (!query.problem.empty() && stored == studies.end()) given = load_problem(query.problem);
  const bool has_one_problem =
      !studies.empty() &&
      std::ranges::count(studies, studies[0].problem, &Study::problem) == std::ssize(studies);
  if ((!query.problem.empty() || has_one_problem) && !query.settings.empty()) {
    const Problem problem =
        given ? *given : store.problem_of(stored != studies.end() ? *stored : studies[0]);
    problem.check_names(query.settings);
    (void)select_cases(problem.case_fields, query.settings);
  }

  const std::string& name = given ? given->name : query.problem;
  const auto is_wanted = [&](const Study& study) {
    return (name.empty() || study.problem == name) &&
           std::ranges::any_of(query.devices,
                               [&](const auto& word) { return names_target(word, study.target); });
  };
  Winners winners = find_winners(store, is_wanted, given ? &*given : nullptr);
  if (query.settings.empty()) return winners;
  std::erase_if(winners.current, [&](const Result& result) {
    return !has_settings(result, store.problem_of(result.study), query.settings);
  });
  return winners;
}

}  // namespace cltune
