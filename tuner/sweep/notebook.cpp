#include "tuner/sweep/notebook.hpp"

#include "tuner/sweep/identity.hpp"

namespace cltune {

Notebook::Notebook(Store& store, const TrialPlanner& planner, bool fresh)
    : store_(store),
      planner_(planner),
      study_(store.open_study(study_key(planner), planner.space())) {
  if (fresh) return;
  for (Trial& trial : store.trials(study_)) {
    if (const auto config = current_config(planner, trial.config, trial.plan_key)) {
      trials_[*config] = std::move(trial);
    }
  }
}

const Trial* Notebook::find(const Config& config) const {
  const auto found = trials_.find(config);
  return found != trials_.end() ? &found->second : nullptr;
}

std::multimap<double, Config> Notebook::ranking(const ConfigSet& among) const {
  std::multimap<double, Config> ranked;
  for (const auto& [config, trial] : trials_) {
    const auto time_ms = trial.outcome.time_ms();
    if (time_ms && among.contains(config)) ranked.emplace(*time_ms, config);
  }
  return ranked;
}

std::map<std::string, std::size_t> Notebook::count_statuses(const ConfigSet& among) const {
  std::map<std::string, std::size_t> counts;
  for (const auto& [config, trial] : trials_) {
    const Status status = trial.outcome.status;
    if (status != Status::machine_fault && among.contains(config)) ++counts[name_of(status)];
  }
  return counts;
}

void Notebook::record(const Config& config, Outcome outcome) {
  record_all({{config, std::move(outcome)}});
}

void Notebook::record_all(const std::vector<Evaluation>& evaluations) {
  std::vector<Trial> stored;
  std::vector<Trial*> kept;
  for (const auto& [config, outcome] : evaluations) {
    Trial& trial = trials_[config] = {.config = values_of(planner_.space().axes(), config),
                                      .plan_key = plan_key(planner_, config),
                                      .outcome = outcome};
    if (outcome.status == Status::machine_fault) continue;
    stored.push_back(trial);
    kept.push_back(&trial);
  }
  const std::vector<std::int64_t> ids = store_.add_trials(study_, stored);
  for (std::size_t i = 0; i < ids.size(); ++i) kept[i]->id = ids[i];
}

void Notebook::observe(const Config& config, const std::vector<Observation>& observations) {
  Trial& trial = trials_.at(config);
  store_.add_observations(trial.id, observations);
  std::vector<Observation>& known = trial.outcome.observations;
  known.insert(known.end(), observations.begin(), observations.end());
}

void Notebook::amend(const Config& config, Outcome outcome) {
  if (const Trial* earlier = find(config)) {
    const std::vector<Observation>& known = earlier->outcome.observations;
    outcome.observations.insert(outcome.observations.begin(), known.begin(), known.end());
  }
  record(config, std::move(outcome));
}

std::vector<Config> Notebook::forget_failures(bool retry_all, const Timeouts& timeouts,
                                              const std::function<bool(const Config&)>& wanted) {
  std::vector<Config> forgotten;
  for (const auto& [config, trial] : trials_) {
    const Outcome& outcome = trial.outcome;
    const bool has_more_time =
        outcome.find("build", "limit_s").value_or(timeouts.build_s) < timeouts.build_s ||
        outcome.find("run", "limit_s").value_or(timeouts.run_s) < timeouts.run_s;
    if (outcome.status != Status::ok && (retry_all || has_more_time) && wanted(config)) {
      forgotten.push_back(config);
    }
  }
  for (const Config& config : forgotten) trials_.erase(config);
  return forgotten;
}

}  // namespace cltune
