#include "tuner/sweep/winner_query.hpp"

#include <algorithm>
#include <set>

#include "tuner/space/catalogue.hpp"
#include "tuner/space/source.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/shell.hpp"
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

bool is_on_device(const Study& study, const WinnerQuery& query) {
  if (!query.profile.empty() && study.target.imposed_profile != query.profile) return false;
  return std::ranges::any_of(query.devices,
                             [&](const auto& word) { return names_target(word, study.target); });
}

/// What load_problem() takes for the latest of one problem's studies; empty if that is not here.
std::string local_file_of(const std::vector<Study>& studies) {
  const auto own = std::ranges::find(studies, "", &Study::imported_from);
  if (own != studies.end() && !own->origin.empty()) return own->origin;
  const Study& latest = own != studies.end() ? *own : studies.front();
  const bool is_builtin =
      latest.origin.empty() && std::ranges::count(builtin_problem_names(), latest.problem) > 0;
  return is_builtin ? latest.problem : "";
}

/// As it would be typed into a shell.
std::string sweep_command_for(const Study& study, Objective objective) {
  std::vector<std::string> words{"cltune", "sweep",
                                 study.origin.empty() ? study.problem : study.origin};
  for (const NamedValue& value : study.the_case)
    words.insert(words.end(), {"--set", describe({value})});
  // --device splits its value at commas.
  const std::string name = study.target.hardware_name();
  words.insert(words.end(),
               {"--device", name.substr(0, name.find(',')), "--objective", name_of(objective)});
  if (!study.target.imposed_profile.empty())
    words.insert(words.end(), {"--profile", study.target.imposed_profile});
  for (std::string& word : words) word = shell_word(word);
  return join(words, " ");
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
  if (query.loaded != nullptr) {
    given = *query.loaded;
  } else if (!query.problem.empty() &&
             std::ranges::count(studies, query.problem, &Study::problem) == 0) {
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
    return is_named(study) && is_on_device(study, query);
  };
  Winners winners =
      find_winners(store, studies, is_wanted, given ? &*given : nullptr, query.objective);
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

std::string describe_lacking_winners(const Store& store, const WinnerQuery& query) {
  constexpr std::size_t kMostListed = 5;
  if (query.objective == Objective::time) return "";
  const auto place_of = [](const Study& study) {
    return std::tuple(study.problem, device_of(study.target), describe(study.the_case));
  };
  // A setting may leave out a winner for its config, and then none is lacking.
  WinnerQuery other = query;
  other.settings.clear();
  std::set<std::tuple<std::string, std::string, std::string>> answered;
  for (const Result& result : query_winners(store, other).current)
    answered.insert(place_of(result.study));
  other = query;
  other.objective = Objective::time;
  std::size_t count = 0;
  std::string commands;
  for (const Result& result : query_winners(store, other).current) {
    if (result.study.is_foreign() || !answered.insert(place_of(result.study)).second) continue;
    if (++count <= kMostListed) commands += "\n" + sweep_command_for(result.study, query.objective);
  }
  if (count == 0) return "";
  return fmt::format("no {} winner is stored for {} with a fastest config; with a meter, run:{}{}",
                     name_of(query.objective), count_of(count, "case"), commands,
                     count > kMostListed ? "\n..." : "");
}

Problem stored_problem(const Store& store, const std::string& name_or_path,
                       std::vector<std::string>& notes) {
  std::vector<Study> studies = store.studies();
  std::erase_if(studies, [&](const Study& study) { return study.problem != name_or_path; });
  if (studies.empty()) return load_problem(name_or_path);
  const std::string file = store.is_text() ? "" : local_file_of(studies);
  std::string obstacle;
  try {
    if (!file.empty()) {
      Problem problem = load_problem(file);
      if (problem.name == name_or_path) return problem;
      obstacle = fmt::format("{} now holds {}", file, problem.name);
    }
  } catch (const InputError& error) {
    // If the file is as it was, then it is what it names that is absent.
    const std::optional<std::string> text = read_source_from_disk(file);
    const std::optional<Problem> stored = problem_named(name_or_path, store, studies);
    if (text && stored && *text != stored->text) throw BrokenProblem(error.what());
    obstacle = error.what();
  }
  std::erase_if(studies, [](const Study& study) { return !study.has_problem; });
  if (studies.empty()) {
    throw InputError(
        "{} has only T4 files' trials of {}, without the kernel; give its problem file",
        store.path().string(), name_or_path);
  }
  if (!obstacle.empty()) {
    notes.push_back(fmt::format("using the stored copy of {}: {}", name_or_path, obstacle));
  }
  // A version in which nothing ever won is no use.
  const auto newest = std::ranges::find_if(
      studies, [&](const Study& study) { return store.confirmed_winner(study).has_value(); });
  Problem problem = store.problem_of(newest != studies.end() ? *newest : studies.front());
  problem.supplied = {};
  return problem;
}

std::vector<Result> stored_results(const Store& store, const Problem& problem,
                                   const WinnerQuery& query) {
  const Snapshot snapshot = store.snapshot();
  const std::vector<Study> studies = store.studies();
  check_device_words(query.devices, studies);
  check_settings(problem, query.settings);
  std::vector<Result> results;
  for (const Study& study : studies) {
    if (study.problem != problem.name || !is_on_device(study, query)) continue;
    std::optional<Result> result = store.best(study, query.objective);
    if (result && has_settings(*result, problem.case_fields, query.settings)) {
      results.push_back(std::move(*result));
    }
  }
  return results;
}

}  // namespace cltune
