#include "tuner/sweep/device_tuner.hpp"

#include <algorithm>

#include "tuner/space/enumerate.hpp"
#include "tuner/support/child_process.hpp"
#include "tuner/support/error.hpp"
#include "tuner/sweep/contest.hpp"
#include "tuner/sweep/diagnosis.hpp"
#include "tuner/sweep/identity.hpp"
#include "tuner/sweep/known_configs.hpp"

namespace cltune {
namespace {

// A CPU builds and times on the same cores, so its trials cost more.
constexpr std::size_t kDefaultTrialsOnHost = 40;
constexpr std::size_t kDefaultTrialsElsewhere = 160;

/// The configs that came within reach of the fastest.
std::vector<Config> fast_configs(const Notebook& notebook, const ConfigList& eligible) {
  constexpr double kReach = 1.5;
  const std::multimap<double, Config> ranking = notebook.ranking(eligible);
  std::vector<Config> fast;
  for (const auto& [time_ms, config] : ranking) {
    if (time_ms <= kReach * ranking.begin()->first) fast.push_back(config);
  }
  return fast;
}

}  // namespace

DeviceTuner::DeviceTuner(const Device& device, const SweepOptions& options, Store& store,
                         Pacer& pacer)
    : options_(options),
      store_(store),
      pacer_(pacer),
      on_host_(device.runs_on_host()),
      timeouts_{options.run_timeout_s.value_or(device.target.emulated ? 600 : Timeouts().run_s),
                options.build_timeout_s.value_or(Timeouts().build_s)},
      pool_(device, options.jobs > 0 ? options.jobs : usable_cores()),
      probe_(device.target, pool_, store, pacer, options.fresh) {}

std::vector<Config> DeviceTuner::choose_starts(const Space& space,
                                               const SearchSpace& search) const {
  std::vector<NamedValues> wanted = starts_of(space);
  if (last_winner_) wanted.insert(wanted.begin() + (wanted.empty() ? 0 : 1), *last_winner_);
  std::vector<Config> starts;
  starts.reserve(wanted.size());
  for (const NamedValues& start : wanted) {
    starts.push_back(nearest_configs(search.axes, search.configs, start, 1).front());
  }
  return starts;
}

SearchPlan DeviceTuner::plan_search(const SearchSpace& search, Notebook& notebook,
                                    const std::optional<Config>& baseline) const {
  SearchPlan plan;
  if (baseline && notebook.find(*baseline) == nullptr) plan.first.push_back(*baseline);
  const auto matters = [&](const Config& config) {
    return config == baseline || search.configs.find(config);
  };
  for (const Config& config : notebook.forget_failures(options_.retry_failed, timeouts_, matters)) {
    plan.first.push_back(config);
  }
  const bool is_unbounded = options_.time_budget_s || options_.strategy == "exhaustive";
  const std::size_t usual = on_host_ ? kDefaultTrialsOnHost : kDefaultTrialsElsewhere;
  plan.budget = std::min(search.configs.size(),
                         options_.trial_budget.value_or(is_unbounded ? SIZE_MAX : usual));
  return plan;
}

std::optional<Config> DeviceTuner::working_baseline(const Space& space, Limits limits,
                                                    std::optional<Config> baseline,
                                                    Evaluator& evaluator, Notebook& notebook) {
  // A kernel's own limit on its work-group may be lower than the device's.
  while (baseline) {
    const Status status = ensure_trial(*baseline, evaluator, notebook, pacer_).outcome.status;
    if (status != Status::launch_failed) break;
    limits.work_group = NeedsEstimator(space).of(*baseline).work_group / 2;
    baseline = nearest_allowed(space, limits, space.problem().baseline);
  }
  return baseline;
}

void DeviceTuner::tune(const Space& space, SweepReport& report) {
  const TrialPlanner planner(space);
  const ConfigList configs = list_configs(space, Narrowing(space, options_.settings));
  const Limits reported = Limits::reported_by(space.target());
  Pruning pruning = prune_by_limits(space, configs, reported);
  const Limits limits = probe_.confirm_limits(pruning.most);
  if (!pruning.removed.empty()) pruning = prune_by_limits(space, configs, limits);

  two_stage_.narrow(space, pruning);

  Notebook notebook(store_, planner, options_.fresh);
  Counts counts{.space = configs.size(), .pruned_by_reason = pruning.removed};
  const std::string subject =
      fmt::format("{} {}", space.problem().name, describe_values(space.the_case()));
  if (pruning.survivors.empty()) {
    report.results.push_back({.study = notebook.study(), .counts = counts});
    report.failures.push_back(fmt::format("no config of {} fits {}\n{}", subject,
                                          space.target().name,
                                          explain_no_survivor(pruning, limits)));
    return;
  }
  Result result{.study = notebook.study(), .limit_ms = probe_.limit_ms(notebook.study().work)};

  SearchSpace search{space.axes(), std::move(pruning.survivors)};
  search.starts = choose_starts(space, search);
  Contest contest{search.configs, nearest_allowed(space, limits, space.problem().baseline)};
  const SearchPlan plan = plan_search(search, notebook, contest.baseline);
  if (!options_.time_budget_s) pacer_.plan_trials(plan.budget);
  LocalEvaluator evaluator(pool_, planner, timeouts_);
  for (const auto& [time_ms, config] : notebook.ranking(search.configs)) pool_.note_time(time_ms);
  run_search(search, plan, *make_strategy(options_.strategy, search, options_.seed), evaluator,
             notebook, pacer_, counts);
  counts.by_status = notebook.count_statuses(search.configs);

  const std::optional<Result> held = store_.confirmed_winner(notebook.study());
  if (held) contest.holder = current_config(planner, held->winner->config, held->winner->plan_key);
  if (counts.of(Status::ok) > 0) {
    contest.baseline = working_baseline(space, limits, contest.baseline, evaluator, notebook);
  }
  const bool is_new = contest.decide(evaluator, notebook, store_, pacer_, result);
  result.counts = counts;
  result.command = options_.command;
  if (is_new) {
    // A sweep that was narrowed to exclude the stored winner replaces it only by beating it.
    store_.add_result(result, !contest.holder || search.configs.find(*contest.holder) ||
                                  result.time_ms < held->time_ms);
  }
  if (result.winner) {
    last_winner_ = result.winner->config;
    if (options_.strategy == "two-stage")
      two_stage_.learn(space, fast_configs(notebook, search.configs));
  } else {
    report.failures.push_back(fmt::format("no config of {} works on {}\n{}", subject,
                                          space.target().name,
                                          explain_failures(notebook, search.configs)));
  }
  report.results.push_back(std::move(result));
}

}  // namespace cltune
