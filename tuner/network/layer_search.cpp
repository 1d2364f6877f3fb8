#include "tuner/network/layer_search.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tuner/space/enumerate.hpp"
#include "tuner/sweep/device_probe.hpp"
#include "tuner/sweep/device_tuner.hpp"
#include "tuner/sweep/diagnosis.hpp"
#include "tuner/sweep/identity.hpp"
#include "tuner/sweep/known_configs.hpp"
#include "tuner/sweep/transfer.hpp"

namespace cltune {
namespace {

constexpr std::size_t kMostLayerStarts = 3;
constexpr std::size_t kMostLenders = 8;
/// After the first few borrowed configs, the strategy gets this many trials for each further one.
constexpr std::size_t kFirstLoans = 4;
constexpr std::size_t kChoicesPerLoan = 2;
constexpr std::size_t kMostKinPriors = 4;
constexpr std::size_t kMostLayerPriors = 6;
constexpr std::size_t kLeastKinTrials = 10;
/// A strategy takes its priors once, so it is made anew whenever the trials have grown by half.
constexpr std::size_t kLeastTrialsPerStrategy = 12;
constexpr std::size_t kLeastTrialsToConverge = 40;

/// Those of the configs that have a trial, by its id.
std::map<std::int64_t, Config> tried_by_age(const Notebook& notebook, const ConfigSet& configs) {
  std::map<std::int64_t, Config> by_age;
  for (const auto& [config, trial] : notebook.trials()) {
    if (configs.contains(config)) by_age.emplace(trial.id, config);
  }
  return by_age;
}

}  // namespace

LayerSearch::LayerSearch(const Space& space, const NamedValues& untuned, const Rates& rates,
                         const Context& context)
    : space_(space),
      context_(context),
      rates_(rates),
      planner_(space),
      configs_(find_configs(space, Narrowing(space, {}))),
      pruner_(space, configs_, context.limits, rates),
      notebook_(context.store, planner_, context.options.fresh),
      bench_(std::make_shared<Bench>(planner_.references())),
      contest_{search_.configs} {
  if (pruner_.allowed().listed.empty()) return;
  search_ = search_space_of(space, pruner_);
  contest_.baseline = nearest_in(space.axes(), search_.configs, untuned);
  baseline_ = nearest_in(space.axes(), search_.configs, space.problem().baseline);
  if (const auto held = context.store.confirmed_winner(notebook_.study())) {
    contest_.holder = current_config(planner_, held->winner->config, held->winner->plan_key);
    had_converged_ = held->counts.converged && contest_.holder && !context.options.fresh;
  }
  queue_starts();

  for (const auto& [id, config] : tried_by_age(notebook_, search_.configs)) {
    take_in(config, notebook_.find(config)->outcome);
  }
  reused_ = history_.size();
}

void LayerSearch::queue_starts() {
  const auto is_allowed = [&](const Config& config) { return search_.configs.contains(config); };
  const auto queue = [&](const Config& config) {
    if (is_allowed(config) && is_untried(config) && std::ranges::count(starts_, config) == 0) {
      starts_.push_back(config);
    }
  };
  const SweepOptions& options = context_.options;
  const std::vector<Config> retried =
      notebook_.forget_failures(options.retry_failed, context_.timeouts, is_allowed);
  // After --fresh the stored winner has no trial, and must not lose its place without one.
  if (contest_.holder) queue(*contest_.holder);
  // So that the fastest trial is never slower than no sweep at all.
  queue(*contest_.baseline);
  for (std::size_t i = 0; i < std::min(kMostLayerStarts, search_.starts.size()); ++i) {
    queue(search_.starts[i]);
  }
  // A small budget of trials still has room for the baseline.
  const std::size_t room = std::max<std::size_t>(options.trial_budget.value_or(SIZE_MAX), 2) - 1;
  if (starts_.size() > room) starts_.resize(room);
  queue(baseline_);
  std::ranges::for_each(retried, queue);
}

bool LayerSearch::is_untried(const Config& config) const {
  return notebook_.find(config) == nullptr && !running_.contains(config);
}

bool LayerSearch::has_converged() const {
  if (had_converged_ && history_.size() == reused_) return true;
  return strategy_ && history_.size() >= kLeastTrialsToConverge && strategy_->has_converged();
}

void LayerSearch::take_in(const Config& config, const Outcome& outcome) {
  const std::optional<double> time_ms = outcome.time_ms();
  pruner_.estimator().learn(config, outcome);
  history_.push_back(time_ms);
  if (strategy_) strategy_->tell(config, time_ms);
  if (const auto seconds = outcome.find("build", "time_s")) {
    quickest_build_s_ = std::min(quickest_build_s_.value_or(*seconds), *seconds);
  }
  if (!time_ms) return;
  ranking_.emplace(*time_ms, config);
  bench_->note_time(*time_ms);
}

void LayerSearch::record(const Config& config, Outcome outcome) {
  running_.erase(config);
  if (outcome.status == Status::machine_fault) return;
  take_in(config, outcome);
  notebook_.record(config, std::move(outcome));
}

std::optional<Config> LayerSearch::borrow(const Kin& kin) {
  if (borrowed_ >= kFirstLoans + chosen_ / kChoicesPerLoan) return std::nullopt;
  for (std::size_t i = 0; i < std::min(kMostLenders, kin.size()); ++i) {
    const LayerSearch& lender = *kin[i];
    // Its winner may be of a variant that this layer lacks.
    for (const auto& [time_ms, theirs] : lender.ranking_) {
      const NamedValues values = values_of(lender.space_.axes(), theirs);
      const std::optional<Config> same = completed_config_of(space_.axes(), values);
      if (!same) continue;
      // A layer's starts suit it better than another layer's do.
      const bool is_start = std::ranges::count(lender.search_.starts, theirs) > 0;
      if (is_start || !offered_.insert(*same).second) break;
      Config config = nearest_in(space_.axes(), search_.configs, values);
      if (!is_untried(config) || pruner_.reason(config)) break;
      ++borrowed_;
      return config;
    }
  }
  return std::nullopt;
}

Prior LayerSearch::prior_from(const LayerSearch& other) const {
  std::map<Config, std::optional<double>> outcomes;
  for (const auto& [theirs, trial] : other.notebook_.trials()) {
    if (const auto config = completed_config_of(space_.axes(), trial.config)) {
      outcomes[*config] = trial.outcome.time_ms();
    }
  }
  Prior prior;
  for (const auto& [config, time_ms] : outcomes) {
    prior.configs.push_back(config);
    prior.times.push_back(time_ms);
  }
  return prior;
}

void LayerSearch::renew_strategy(const Kin& kin) {
  const SweepOptions& options = context_.options;
  strategy_.reset();
  std::vector<Prior>& priors = search_.priors;
  priors.clear();
  for (const LayerSearch* other : kin) {
    if (priors.size() == kMostKinPriors) break;
    if (Prior prior = prior_from(*other); prior.configs.size() >= kLeastKinTrials) {
      priors.push_back(std::move(prior));
    }
  }
  if (!stored_priors_) {
    stored_priors_ = priors_for(space_, notebook_.study(), context_.store,
                                context_.forgotten_trials, options.fresh);
  }
  for (const Prior& stored : *stored_priors_) {
    const auto is_earlier_state = [&](const Prior& prior) {
      return std::ranges::includes(prior.configs, stored.configs);
    };
    if (priors.size() < kMostLayerPriors && stored.configs.size() >= kLeastKinTrials &&
        std::ranges::none_of(priors, is_earlier_state)) {
      priors.push_back(stored);
    }
  }

  strategy_ = make_strategy(options.strategy.empty() ? "auto" : options.strategy, search_,
                            options.seed + history_.size());
  for (const auto& [id, config] : tried_by_age(notebook_, search_.configs)) {
    strategy_->tell(config, notebook_.find(config)->outcome.time_ms());
  }
  for (const Config& config : running_) strategy_->reserve(config);
  next_renewal_ = history_.size() + std::max(kLeastTrialsPerStrategy, history_.size() / 2);
}

std::optional<Config> LayerSearch::propose(const Kin& kin) {
  if (search_.configs.listed.empty()) return std::nullopt;
  std::optional<Config> config;
  if (starts_.empty()) {
    config = borrow(kin);
  } else {
    config = std::move(starts_.front());
    starts_.pop_front();
  }
  if (config && strategy_) strategy_->reserve(*config);
  if (!config) {
    if (history_.size() >= next_renewal_) renew_strategy(kin);
    std::vector<Config> asked = strategy_->ask(1);
    if (asked.empty()) return std::nullopt;
    config = std::move(asked.front());
    ++chosen_;
  }
  running_.insert(*config);
  return config;
}

Job LayerSearch::job_of(Job::Kind kind, const std::vector<Config>& configs) const {
  Job job{.kind = kind, .bench = bench_};
  job.candidates.reserve(configs.size());
  for (const Config& config : configs) job.candidates.push_back(planner_.candidate(config));
  return job;
}

Counts LayerSearch::counts() {
  Counts counts{.tried = history_.size() - reused_,
                .reused = reused_,
                .by_status = notebook_.count_statuses(search_.configs),
                .converged = has_converged()};
  pruner_.count([&](const Config& config) { return notebook_.find(config) != nullptr; }, counts);
  return counts;
}

void LayerSearch::complete(Result& result) const {
  result.limit_ms = limit_ms(result.study.work, rates_);
  const Trial* trial = notebook_.find(baseline_);
  result.baseline_ms = trial != nullptr ? trial->outcome.time_ms() : std::nullopt;
  result.baseline = result.baseline_ms ? std::optional(*trial) : std::nullopt;
  if (trial != nullptr && trial->id == result.winner->id) result.baseline_ms = result.time_ms;
}

std::vector<Config> LayerSearch::enter_contest(std::size_t most_leaders) {
  // Which entrants a stored contest had depends on the time that there was.
  for (contest_.most_leaders = Contest::kUsualLeaders;; --contest_.most_leaders) {
    entrants_ = contest_.entrants(notebook_);
    if (entrants_.leader_count == 0) return {};
    confirmed_ = context_.store.result_of_contest(notebook_.study(), entrants_.key);
    if (confirmed_) return {};
    if (contest_.most_leaders <= most_leaders) return entrants_.configs;
  }
}

bool LayerSearch::conclude_contest(JobResult timed) {
  Result result{.study = notebook_.study()};
  if (!contest_.conclude(entrants_, std::move(timed), notebook_, context_.store, result)) {
    return false;
  }
  result.counts = counts();
  result.command = context_.options.command;
  complete(result);
  context_.store.add_result(result, true);
  confirmed_ = std::move(result);
  is_counted_ = true;
  return true;
}

Result LayerSearch::result() {
  Result result = confirmed_.value_or(Result{.study = notebook_.study()});
  if (!is_counted_) result.counts = counts();
  const std::multimap<double, Config> ranking = notebook_.ranking(search_.configs);
  if (confirmed_ || ranking.empty()) return result;
  result.winner = *notebook_.find(ranking.begin()->second);
  result.time_ms = ranking.begin()->first;
  complete(result);
  return result;
}

std::optional<std::string> LayerSearch::failure() const {
  if (search_.configs.listed.empty()) return explain_none_fits(space_, configs_, context_.limits);
  if (history_.empty() || !notebook_.ranking(search_.configs).empty()) return std::nullopt;
  return explain_none_works(space_, notebook_, search_.configs);
}

}  // namespace cltune
