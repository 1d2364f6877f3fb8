#include "tuner/sweep/survey.hpp"

#include <algorithm>

#include "tuner/space/enumerate.hpp"
#include "tuner/sweep/device_probe.hpp"
#include "tuner/sweep/fpga_records.hpp"
#include "tuner/sweep/identity.hpp"
#include "tuner/sweep/known_configs.hpp"
#include "tuner/sweep/pruner.hpp"

namespace cltune {

BoardSurvey survey_board(const Space& space, const Board& board,
                         const std::vector<Setting>& settings, const Store& store) {
  const ConfigList configs = list_configs(space, Narrowing(space, settings));
  BoardSurvey survey{{.space = configs.size()}, model_designs(space, configs, board)};
  const FpgaCorrection correction = learn_correction(store, board, space.problem());
  const std::vector<Overflow> overflows = stored_overflows(store, board, space);
  for (Design& design : survey.designs) {
    predict(design, board, correction);
    prune_by_overflows(design, overflows, board);
  }
  std::ranges::stable_sort(survey.designs, [](const Design& left, const Design& right) {
    if (left.pruned_by.empty() != right.pruned_by.empty()) return left.pruned_by.empty();
    return left.pruned_by.empty() ? is_better(left, right) : left.area < right.area;
  });
  std::vector<const Design*> fitting;
  for (const Design& design : survey.designs) {
    if (design.pruned_by.empty()) {
      fitting.push_back(&design);
    } else {
      ++survey.counts.pruned_by_reason[design.pruned_by];
    }
  }
  for (const Design* design : pareto_front(fitting)) {
    survey.front.push_back(design - survey.designs.data());
  }
  return survey;
}

DeviceSurvey survey_device(const Space& space, const std::vector<Setting>& settings,
                           const Store& store, std::size_t most) {
  const ConfigSet configs = find_configs(space, Narrowing(space, settings));
  const Rates rates = known_rates(space.target(), work_of(space), store);
  Pruner pruner(space, configs, known_limits(space.target(), store), rates);
  const TrialPlanner planner(space);
  const std::string key = study_key(planner);
  for (const Study& study : store.studies()) {
    for (const Trial& trial : study.key == key ? store.trials(study) : std::vector<Trial>()) {
      const auto config = current_config(planner, trial.config, trial.plan_key);
      if (config && configs.contains(*config)) pruner.estimator().learn(*config, trial.outcome);
    }
  }
  if (!pruner.allowed().listed.empty()) {
    for (const NamedValues& start : starts_of(space))
      pruner.spare(nearest_in(space.axes(), pruner.allowed(), start));
  }
  DeviceSurvey survey{.has_rates = rates.bytes_per_ms.has_value()};
  pruner.count([](const Config&) { return false; }, survey.counts);

  // The favourites of a long list are sought among a share of it.
  constexpr std::size_t kMostRanked = 200'000;
  const ConfigList& listed = configs.listed;
  const std::size_t stride = most < listed.size() ? listed.size() / kMostRanked + 1 : 1;
  std::multimap<std::pair<bool, double>, DeviceSurvey::Entry> ranked;
  for (std::size_t i = 0; most > 0 && i < listed.size(); i += stride) {
    const Estimate estimate = pruner.estimator().estimate(listed[i]);
    const std::optional<PruningReason> reason = pruner.reason(listed[i]);
    const std::pair rank(reason.has_value(), estimate.expected_ms.value_or(0));
    if (ranked.size() == most && rank >= ranked.rbegin()->first) continue;
    ranked.emplace(rank, DeviceSurvey::Entry{listed.at(i), estimate, reason ? reason->name : ""});
    if (ranked.size() > most) ranked.erase(std::prev(ranked.end()));
  }
  for (auto& [rank, entry] : ranked) survey.entries.push_back(std::move(entry));
  return survey;
}

}  // namespace cltune
