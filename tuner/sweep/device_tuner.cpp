#include "tuner/sweep/device_tuner.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/space/enumerate.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/audit.hpp"
#include "tuner/sweep/contest.hpp"
#include "tuner/sweep/diagnosis.hpp"
#include "tuner/sweep/energy_tuner.hpp"
#include "tuner/sweep/guests.hpp"
#include "tuner/sweep/identity.hpp"
#include "tuner/sweep/known_configs.hpp"
#include "tuner/sweep/prebuilt_batch.hpp"
#include "tuner/sweep/transfer.hpp"

namespace cltune {
namespace {

// Without a budget a search has at least this many trials. Further ones are worth the wait in
// proportion to how many are built at once.
constexpr std::size_t kLeastTrials = 40;
constexpr std::size_t kMostTrialsPerWorker = 23;
// A search that spent its budget all at once would learn nothing in time.
constexpr std::size_t kHarmlessPending = 16;
constexpr std::size_t kLeastRounds = 8;

// Shares of a case's time that the search for the fastest config leaves for what follows it.
constexpr double kShareForEnergySearch = 0.6;
constexpr double kShareForEnergyContest = 0.25;
constexpr double kSecondsToMeterAWinner = 4;
/// The same of its trials, which the search for energy may spend on configs of its own.
constexpr std::size_t kTrialsForEachOfEnergy = 4;

/// The configs that came within reach of the fastest.
std::vector<Config> fast_configs(const Notebook& notebook, const ConfigSet& eligible) {
  constexpr double kReach = 1.5;
  const std::multimap<double, Config> ranking = notebook.ranking(eligible);
  std::vector<Config> fast;
  for (const auto& [time_ms, config] : ranking) {
    if (time_ms <= kReach * ranking.begin()->first) fast.push_back(config);
  }
  return fast;
}

}  // namespace

Timeouts timeouts_of(const SweepOptions& options, const Target& target) {
  return {options.run_timeout_s.value_or(target.emulated ? 600 : Timeouts().run_s),
          options.build_timeout_s.value_or(Timeouts().build_s)};
}

SearchSpace search_space_of(const Space& space, Pruner& pruner) {
  SearchSpace search{space.axes(), pruner.allowed()};
  for (const NamedValues& start : starts_of(space)) {
    pruner.spare(search.starts.emplace_back(nearest_in(search.axes, search.configs, start)));
  }
  search.estimate = [&](ConfigView config) {
    return pruner.estimator().estimate(config).expected_ms;
  };
  search.is_pruned = [&](ConfigView config) { return pruner.refuses(config); };
  return search;
}

DeviceTuner::DeviceTuner(const DeviceKind& kind, const SweepOptions& options, Store& store,
                         Pacer& pacer)
    : device_(kind.judge()),
      options_(options),
      store_(store),
      pacer_(pacer),
      timeouts_(timeouts_of(options, kind.target())),
      crew_(kind.hire(options, pacer)),
      probe_(kind.target(), crew_, store, pacer, options.fresh),
      gauge_(kind.gauge),
      forgotten_trials_(options.fresh ? store.last_trial_id() : 0) {}

SearchPlan DeviceTuner::plan_search(const Pruner& pruner, Notebook& notebook,
                                    const std::optional<Config>& baseline,
                                    bool has_converged) const {
  SearchPlan plan;
  if (baseline && notebook.find(*baseline) == nullptr) plan.first.push_back(*baseline);
  const auto matters = [&](const Config& config) {
    return config == baseline || pruner.allowed().contains(config);
  };
  for (const Config& config : notebook.forget_failures(options_.retry_failed, timeouts_, matters)) {
    plan.first.push_back(config);
  }
  plan.budget = options_.trial_budget.value_or(SIZE_MAX);
  if (options_.share_budget) {
    const double share = std::ceil(*options_.share_budget * pruner.allowed().size());
    plan.budget = std::min(plan.budget, static_cast<std::size_t>(std::min(share, 1e18)));
  } else if (!options_.trial_budget && !options_.time_budget_s &&
             options_.strategy != "exhaustive") {
    plan.enough = kLeastTrials;
    plan.budget =
        has_converged ? 0 : std::max(kLeastTrials, kMostTrialsPerWorker * crew_.workers());
  }
  if (!pruner.allowed().is_sampled())
    plan.budget = std::min(plan.budget, pruner.allowed().listed.size());
  const bool learns = options_.strategy != "exhaustive" && options_.strategy != "random";
  if (learns && options_.trial_budget) {
    plan.most_pending = std::max(kHarmlessPending, *options_.trial_budget / kLeastRounds);
  }
  return plan;
}

std::size_t DeviceTuner::share_budget_with_energy(SearchPlan& plan) {
  const std::size_t whole = plan.budget;
  if (options_.objective == Objective::time) {
    const double share = kSecondsToMeterAWinner / pacer_.case_share_s().value_or(HUGE_VAL);
    if (gauge_.has_meter()) pacer_.hold_back(std::min(share, kShareForEnergyContest));
    return whole;
  }
  pacer_.hold_back(kShareForEnergySearch);
  if (plan.enough) return std::max(whole, kLeastTrials) + kLeastTrials / 2;
  if (options_.strategy != "exhaustive") plan.budget -= whole / kTrialsForEachOfEnergy;
  return whole;
}

std::optional<Config> DeviceTuner::working_baseline(const Space& space, Limits limits,
                                                    std::optional<Config> baseline,
                                                    Evaluator& evaluator, Notebook& notebook) {
  // A kernel's own limit on its work-group may be lower than the device's.
  while (baseline) {
    ensure_trials({*baseline}, "confirming", evaluator, notebook, pacer_);
    if (notebook.find(*baseline)->outcome.status != Status::launch_failed) break;
    limits.work_group = NeedsEstimator(space).of(*baseline).work_group / 2;
    baseline = nearest_allowed(space, limits, space.problem().baseline);
  }
  return baseline;
}

void DeviceTuner::tune(const Space& space, SweepReport& report) {
  const TrialPlanner planner(space);
  ConfigSet configs = find_configs(space, Narrowing(space, options_.settings));
  if (configs.is_sampled() && options_.strategy == "exhaustive") {
    throw InputError(
        "{} has about {:.2g} configs, too many for an exhaustive search; narrow it with --set",
        space.problem().name, configs.size());
  }
  if (needs_prebuilt_batch(device_)) {
    configs = choose_batch(space, configs, options_);
    if (std::string waiting = request_batch(device_, planner, configs); !waiting.empty()) {
      report.failures.push_back(std::move(waiting));
      return;
    }
  }
  const Pruning extremes =
      prune_by_limits(space, configs.listed, Limits::reported_by(space.target()));
  const Limits limits = probe_.confirm_limits(extremes.most);
  Notebook notebook(store_, planner, options_.fresh);
  // Nothing is pruned by a CPU's rates, so unless time is limited its search need not wait for
  // them.
  const Work& work = notebook.study().work;
  const bool can_wait = space.target().type == "cpu" && !options_.time_budget_s;
  const Rates rates = can_wait ? known_rates(space.target(), work, store_) : probe_.rates(work);
  Pruner pruner(space, configs, limits, rates);
  pruner.narrow(two_stage_);

  Result result{.study = notebook.study()};
  const auto fail = [&](const std::string& why) {
    report.failures.push_back(report.failure_of_study[result.study.id] = why);
  };
  if (pruner.allowed().listed.empty()) {
    pruner.count([](const Config&) { return false; }, result.counts);
    fail(explain_none_fits(space, configs, limits));
  } else {
    search_and_confirm(planner, configs, limits, pruner, notebook, result);
    if (!result.winner) fail(explain_none_works(space, notebook, pruner.allowed()));
  }
  if (const auto count =
          result.winner ? result.winner->outcome.find("check", "unwritten") : std::nullopt) {
    pacer_.note(fmt::format(
        "the reference of {} leaves {:.0f} output elements unwritten or NaN, and so does the "
        "winner\n"
        R"(check its launch and the shapes; if that is meant, give the buffer the role "inout")",
        subject_of(space), *count));
  }
  if (result.winner && options_.strategy == "two-stage") {
    two_stage_.learn(space, fast_configs(notebook, pruner.allowed()));
  }
  report.results.push_back(std::move(result));
}

void DeviceTuner::time_guests(const Space& space) {
  // A narrowed sweep runs nothing that the user has ruled out.
  const bool is_narrowed = std::ranges::any_of(options_.settings, [&](const Setting& setting) {
    return std::ranges::count(space.axes(), setting.name, &Axis::name) > 0;
  });
  if (is_narrowed || needs_prebuilt_batch(device_) || pacer_.is_sweep_time_up()) return;
  cltune::time_guests(space, crew_, timeouts_, store_, pacer_);
}

void DeviceTuner::search_and_confirm(const TrialPlanner& planner, const ConfigSet& configs,
                                     const Limits& limits, Pruner& pruner, Notebook& notebook,
                                     Result& result) {
  const Space& space = planner.space();
  SearchSpace search = search_space_of(space, pruner);
  search.priors = priors_for(space, notebook.study(), store_, forgotten_trials_, options_.fresh);
  Contest contest{options_.audit ? configs : search.configs,
                  nearest_allowed(space, limits, space.problem().baseline)};
  const std::optional<Result> held = store_.confirmed_winner(notebook.study());
  if (held) contest.holder = current_config(planner, held->winner->config, held->winner->plan_key);
  // The same sweep again need not ask the search whether it is still content.
  const bool has_converged =
      held && !options_.fresh && held->counts.converged &&
      static_cast<double>(held->counts.space) == std::round(configs.size()) && contest.holder &&
      configs.contains(*contest.holder);

  SearchPlan plan = plan_search(pruner, notebook, contest.baseline, has_converged);
  plan.learn = [&](const Config& config, const Outcome& outcome) {
    pruner.estimator().learn(config, outcome);
  };
  for (const auto& [config, trial] : notebook.trials()) {
    if (search.configs.contains(config)) plan.learn(config, trial.outcome);
  }
  if (!options_.time_budget_s) pacer_.plan_trials(std::max(plan.budget, notebook.trials().size()));
  JobEvaluator evaluator(crew_, planner, timeouts_);
  for (const auto& [time_ms, config] : notebook.ranking(search.configs)) crew_.note_time(time_ms);
  // One reference config says nothing about several devices.
  if (crew_.is_one_device()) plan.heat = HeatWatch::Settings::of(space.target(), options_, pacer_);
  const bool seeks_energy = options_.objective != Objective::time;
  const std::size_t trial_budget = share_budget_with_energy(plan);
  Counts counts;
  run_search(search, plan, *make_strategy(options_.strategy, search, options_.seed), evaluator,
             notebook, pacer_, counts);
  EnergyTuner energy{options_, contest, gauge_, evaluator, notebook, store_, pacer_};
  if (seeks_energy) {
    pacer_.hold_back(kShareForEnergyContest);
    counts.tried += energy.search(search, trial_budget);
  }
  counts.converged = counts.converged || has_converged;
  counts.by_status = notebook.count_statuses(search.configs);
  pruner.count([&](const Config& config) { return notebook.find(config) != nullptr; }, counts);

  std::optional<Audit> audit;
  if (options_.audit) {
    audit = audit_pruning(pruner, configs, options_.strategy == "exhaustive", options_.seed,
                          evaluator, notebook, pacer_);
  }
  if (counts.of(Status::ok) > 0) {
    contest.baseline = working_baseline(space, limits, contest.baseline, evaluator, notebook);
    // After --fresh the stored winner has no trial, and must not lose its place without one.
    if (contest.holder && search.configs.contains(*contest.holder)) {
      ensure_trials({*contest.holder}, "confirming", evaluator, notebook, pacer_);
    }
  }
  bool is_new = contest.decide(evaluator, notebook, store_, pacer_, result);
  while (result.winner && gauge_.has_meter() && !gauge_.has_measured(result)) {
    if (energy.describe(result)) {
      is_new = is_new || gauge_.has_meter();
      break;
    }
    result = {.study = notebook.study()};
    is_new = contest.decide(evaluator, notebook, store_, pacer_, result);
  }
  result.counts = counts;
  result.audit = audit;
  result.command = options_.command;
  if (is_new) {
    result.limit_ms = limit_ms(result.study.work, probe_.rates(result.study.work));
    // A sweep that was narrowed to exclude the stored winner replaces it only by beating it.
    store_.add_result(result, !contest.holder || search.configs.contains(*contest.holder) ||
                                  result.time_ms < held->time_ms);
  }
  if (!seeks_energy) return;
  std::optional<Result> frugal = result.winner ? energy.decide(result, planner) : std::nullopt;
  result = frugal.value_or(
      Result{.study = notebook.study(), .counts = counts, .objective = options_.objective});
}

}  // namespace cltune
