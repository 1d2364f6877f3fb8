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

void Notebook::record(const Config& config, Outcome outcome) {
  Trial trial{.config = values_of(planner_.space().axes(), config),
              .plan_key = plan_key(planner_, config),
              .outcome = std::move(outcome)};
  if (trial.outcome.status != Status::machine_fault) trial.id = store_.add_trial(study_, trial);
  trials_[config] = std::move(trial);
}

}  // namespace cltune
