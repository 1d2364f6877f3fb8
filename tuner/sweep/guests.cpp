#include "tuner/sweep/guests.hpp"

#include <algorithm>
#include <set>

#include "tuner/measure/job_evaluator.hpp"
#include "tuner/sweep/device_probe.hpp"
#include "tuner/sweep/known_configs.hpp"
#include "tuner/sweep/search_loop.hpp"
#include "tuner/sweep/winners.hpp"

namespace cltune {
namespace {

constexpr std::size_t kMostGuests = 24;

/// The latest winner of each other device.
std::vector<Trial> winners_elsewhere(const Space& space, const Store& store) {
  std::set<std::string> seen{device_of(space.target())};
  std::vector<Trial> winners;
  for (const Study& study : store.studies()) {
    const Target& target = study.target;
    const bool is_comparable = study.problem == space.problem().name &&
                               study.the_case == space.the_case() && !target.emulated &&
                               target.type != "fpga";
    const std::optional<Result> result =
        is_comparable ? store.confirmed_winner(study) : std::nullopt;
    if (result && seen.insert(device_of(target)).second) {
      winners.push_back(*result->winner);
    }
    if (winners.size() == kMostGuests) break;
  }
  return winners;
}

}  // namespace

void time_guests(const Space& space, JobRunner& runner, const Timeouts& timeouts, Store& store,
                 Pacer& pacer) {
  std::vector<Trial> guests = winners_elsewhere(space, store);
  if (guests.empty() || space.target().emulated) return;
  const TrialPlanner planner(space);
  Notebook notebook(store, planner, false);
  if (!store.confirmed_winner(notebook.study())) return;
  std::erase_if(guests, [&](const Trial& guest) {
    return std::ranges::any_of(notebook.trials(), [&](const auto& entry) {
      return entry.second.outcome.find(kGuestStage, guest.plan_key).has_value();
    });
  });
  const Limits limits = known_limits(space.target(), store);
  std::vector<Config> configs;
  configs.reserve(guests.size());
  for (const Trial& guest : guests) {
    configs.push_back(nearest_allowed(space, limits, guest.config).value());
  }
  if (configs.empty()) return;
  JobEvaluator evaluator(runner, planner, timeouts);
  const std::set<Config> distinct(configs.begin(), configs.end());
  ensure_trials({distinct.begin(), distinct.end()}, "timing other devices' winners", evaluator,
                notebook, pacer);
  for (std::size_t i = 0; i < guests.size(); ++i) {
    const Trial& trial = *notebook.find(configs[i]);
    if (trial.outcome.status == Status::machine_fault) continue;
    store.add_observations(trial.id, {{std::string(kGuestStage), guests[i].plan_key,
                                       trial.config == guests[i].config ? 1.0 : 0.0}});
  }
}

}  // namespace cltune
