#include "tuner/sweep/precision_choice.hpp"

#include <algorithm>
#include <limits>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

bool is_open_precision(const Setting& setting) {
  return setting.name == "precision" && std::ranges::any_of(setting.values, [](const auto& value) {
           return to_lower(value) == "auto";
         });
}

std::string place_without_precision(const Study& study) {
  Case rest = study.the_case;
  std::erase_if(rest, [](const NamedValue& value) { return value.name == "precision"; });
  return study.target.key() + describe(rest);
}

std::vector<Result>::iterator rival_of(const Result& result, std::vector<Result>& others) {
  return std::ranges::find(others, place_without_precision(result.study), [](const Result& other) {
    return place_without_precision(other.study);
  });
}

}  // namespace

bool leaves_precision_open(const std::vector<Setting>& settings) {
  return std::ranges::any_of(settings, is_open_precision);
}

std::vector<Setting> with_every_precision(const Problem& problem, std::vector<Setting> settings) {
  if (!leaves_precision_open(settings)) return settings;
  std::vector<std::string> precisions = value_texts(floating_precisions(problem));
  if (precisions.empty()) {
    throw InputError(
        R"(--precision auto needs a case value "precision" that takes floating types, )"
        "and {} has none; --max-error also works without it",
        problem.name);
  }
  if (!problem.supplied.max_error) {
    throw InputError("--precision auto needs --max-error, as in --max-error 1e-3");
  }
  std::ranges::reverse(precisions);
  std::erase_if(settings, is_open_precision);
  settings.push_back({"precision", precisions});
  return settings;
}

void keep_fastest_precisions(SweepReport& report, SweepObserver& observer) {
  const auto cost_of = [](const Result& result) {
    if (result.objective != Objective::time && result.energy)
      return result.energy->winner.cost(result.objective);
    return result.time_ms.value_or(std::numeric_limits<double>::infinity());
  };
  std::vector<Result> kept;
  for (Result& result : report.results) {
    const auto rival = rival_of(result, kept);
    if (rival == kept.end()) {
      kept.push_back(std::move(result));
      continue;
    }
    if (cost_of(result) < cost_of(*rival)) std::swap(result, *rival);
    report.rejected.push_back(std::move(result));
  }
  report.results = std::move(kept);
  for (const Result& loser : report.rejected) {
    const auto failure = report.failure_of_study.find(loser.study.id);
    if (failure == report.failure_of_study.end() || !rival_of(loser, report.results)->winner)
      continue;
    observer.on_note(failure->second);
    std::erase(report.failures, failure->second);
  }
}

}  // namespace cltune
