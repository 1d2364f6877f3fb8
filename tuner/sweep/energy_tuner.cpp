#include "tuner/sweep/energy_tuner.hpp"

#include <algorithm>
#include <set>

#include "tuner/support/hash.hpp"
#include "tuner/sweep/energy_search.hpp"
#include "tuner/sweep/identity.hpp"
#include "tuner/sweep/search_loop.hpp"

namespace cltune {
namespace {

constexpr std::size_t kUsualMetered = 20;
constexpr std::size_t kEnergyLeaders = 3;
/// A config that cost this much more than the cheapest was not merely unlucky.
constexpr double kEnergyLeaderRatio = 1.1;
constexpr std::size_t kMostEnergyContests = 3;
/// A few times what a host takes to enqueue a launch.
constexpr double kLaunchBoundMs = 0.02;

}  // namespace

std::string EnergyTuner::contest_key() const {
  std::string ids = name_of(options.objective) + gauge.stage();
  for (const auto& [time_ms, config] : notebook.ranking(contest.eligible)) {
    ids += fmt::format(" {}", notebook.find(config)->id);
  }
  return fingerprint(ids);
}

std::multimap<double, Config> EnergyTuner::ranking() const {
  std::multimap<double, Config> ranked;
  for (const auto& [config, trial] : notebook.trials()) {
    const std::optional<EnergyPoint> point = gauge.point_of(trial);
    if (point && contest.eligible.contains(config))
      ranked.emplace(point->cost(options.objective), config);
  }
  return ranked;
}

std::size_t EnergyTuner::search(const SearchSpace& space, std::size_t trial_budget) {
  if (store.result_of_contest(notebook.study(), contest_key())) return 0;
  EnergySearch search{.time_exponent = options.objective == Objective::edp ? 2.0 : 1.0};
  const auto metered = [&](const Trial& trial) -> std::optional<EnergySearch::Metered> {
    const std::optional<EnergyPoint> point = gauge.point_of(trial);
    if (!point) return std::nullopt;
    search.idle_w = gauge.idle_w_of(trial).value_or(0);
    return EnergySearch::Metered{point->power_w, point->run_ms};
  };
  for (const auto& [config, trial] : notebook.trials()) {
    if (!space.configs.contains(config)) continue;
    search.times_ms[config] = trial.outcome.time_ms();
    if (const auto point = metered(trial)) search.metered[config] = *point;
  }
  const std::size_t timed_before = search.times_ms.size();
  search.time = [&](const Config& config) {
    ensure_trials({config}, "searching", evaluator, notebook, pacer);
    const std::optional<double> time_ms = notebook.find(config)->outcome.time_ms();
    pacer.count_trial(time_ms);
    return time_ms;
  };
  search.meter = [&](const Config& config) {
    gauge.measure({config}, gauge.request(Effort::glance, 1), evaluator, notebook, pacer);
    return metered(*notebook.find(config));
  };
  search.may_time_more = [&] { return search.times_ms.size() < trial_budget; };
  search.is_time_up = [&] { return pacer.is_search_time_up(); };
  const bool is_open_ended = options.time_budget_s || options.strategy == "exhaustive";
  // A larger budget of trials buys more of these too.
  const std::size_t most = std::max(kUsualMetered, options.trial_budget.value_or(0) / 5);
  search.run(space, is_open_ended ? SIZE_MAX : most, options.seed);
  return search.times_ms.size() - timed_before;
}

bool EnergyTuner::describe(Result& fastest) {
  const auto entry = std::ranges::find(notebook.trials(), fastest.winner.value().id,
                                       [](const auto& each) { return each.second.id; });
  if (entry == notebook.trials().end()) return true;
  const double start_s = pacer.elapsed_s();
  if (!gauge.measure({entry->first}, gauge.request_for_winner(pacer), evaluator, notebook, pacer))
    return false;
  if (!gauge.has_meter()) return true;
  if (const double took_s = pacer.elapsed_s() - start_s;
      took_s > pacer.case_share_s().value_or(HUGE_VAL)) {
    pacer.note(fmt::format(
        "metering the winner took {:.1f} s, more than the case's budget; --meter none saves that",
        took_s));
  }
  fastest.winner = entry->second;
  fastest.energy = gauge.summarise(entry->second, notebook.trials());
  return true;
}

std::optional<Config> EnergyTuner::choose_winner(const std::vector<Config>& guests) {
  std::set<Config> entered;
  for (std::size_t held = 0; true;) {
    const std::multimap<double, Config> ranked = ranking();
    if (ranked.empty()) return std::nullopt;
    // A glance that still leads after the others were metered with care gets the same care.
    const auto leader = std::ranges::find_if(
        ranked, [&](const auto& entry) { return entered.contains(entry.second); });
    const bool is_settled =
        leader == ranked.begin() || held == kMostEnergyContests || pacer.is_sweep_time_up();
    if (leader != ranked.end() && is_settled) return leader->second;

    std::set<Config> entrants;
    for (const auto& [cost, config] : ranked) {
      if (entrants.size() == kEnergyLeaders || cost > kEnergyLeaderRatio * ranked.begin()->first)
        break;
      entrants.insert(config);
    }
    if (leader != ranked.end()) entrants.insert(leader->second);
    for (const Config& guest : guests) {
      const Trial* trial = notebook.find(guest);
      if (held == 0 && trial != nullptr && trial->outcome.time_ms()) entrants.insert(guest);
    }
    if (!gauge.measure({entrants.begin(), entrants.end()}, gauge.request_for_winner(pacer),
                       evaluator, notebook, pacer)) {
      continue;
    }
    entered.insert(entrants.begin(), entrants.end());
    held = std::min(held + 1, kMostEnergyContests);
  }
}

std::optional<Result> EnergyTuner::decide(const Result& fastest, const TrialPlanner& planner) {
  const auto config_in = [&](const std::optional<Result>& result) -> std::optional<Config> {
    if (!result) return std::nullopt;
    return current_config(planner, result->winner->config, result->winner->plan_key);
  };
  const std::optional<Result> held = store.confirmed_winner(notebook.study(), options.objective);
  const std::optional<Config> holder = config_in(held);
  const bool holder_competes = holder && contest.eligible.contains(*holder);
  std::vector<Config> guests{config_in(fastest).value()};
  if (holder_competes) guests.push_back(*holder);

  std::optional<Result> result = store.result_of_contest(notebook.study(), contest_key());
  const bool is_new = !result;
  if (is_new) ensure_trials(guests, "confirming", evaluator, notebook, pacer);
  while (!result) {
    const std::optional<Config> winner = choose_winner(guests);
    if (!winner) return std::nullopt;
    Contest::Entrants entrants{{*winner}, 1, contest_key()};
    if (fastest.baseline && contest.baseline != winner &&
        notebook.find(*contest.baseline)->outcome.time_ms()) {
      entrants.configs.push_back(*contest.baseline);
    }
    JobResult timed = evaluator.confirm(entrants.configs, {pacer.confirmation_allowance_s()},
                                        [&] { pacer.tick("confirming"); });
    Result fresh{.study = notebook.study(), .objective = options.objective};
    if (!contest.conclude(entrants, std::move(timed), notebook, store, fresh)) continue;
    fresh.energy = gauge.summarise(*fresh.winner, notebook.trials());
    result = std::move(fresh);
  }
  if (const double run_ms = result->energy.value().winner.run_ms; run_ms < kLaunchBoundMs) {
    pacer.note(fmt::format(
        "a run takes only {:.2g} ms under the meter, so much of its energy is that of the gaps "
        "between launches\na larger size tells configs apart better",
        run_ms));
  }
  result->counts = fastest.counts;
  result->audit = fastest.audit;
  result->command = fastest.command;
  result->limit_ms = fastest.limit_ms;
  if (is_new || (held && !gauge.has_measured(*held) && gauge.has_measured(*result))) {
    // A sweep that was narrowed to exclude the stored winner replaces it only by beating it.
    const bool beats_holder = !holder || !gauge.has_measured(*held) ||
                              result->energy->winner.cost(options.objective) <
                                  held->energy->winner.cost(options.objective);
    store.add_result(*result, holder_competes || beats_holder);
  }
  return result;
}

}  // namespace cltune
