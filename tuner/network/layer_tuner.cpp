#include "tuner/network/layer_tuner.hpp"

#include <algorithm>
#include <limits>

#include "tuner/network/network_timing.hpp"
#include "tuner/runtime/program_cache.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/device_probe.hpp"
#include "tuner/sweep/device_tuner.hpp"

namespace cltune {
namespace {

// Without a budget, the layers share this many trials for each, and stop at this time anyhow.
constexpr std::size_t kLeastTrialsPerLayer = 40;
constexpr std::size_t kTrialsPerLayerAndWorker = 8;
constexpr double kLongestDefaultSearchSeconds = 240;

// The most of a time budget that is kept back from the search.
constexpr double kMostForConfirming = 0.15;
constexpr double kMostForWholeRun = 0.4;

constexpr double kContestSeconds = 0.1;
/// A layer with less of the network's time than this has a contest of two.
constexpr double kLightShare = 0.02;
constexpr int kMostLayerMachineFaults = 3;

bool driver_caches_programs(const Target& target) {
  return target.runtime == "nvidia" || target.runtime == "pocl";
}

double weight_of(const LayerStanding& layer) {
  return static_cast<double>(layer.count) * layer.best_ms.value_or(0);
}

}  // namespace

LayerTuner::LayerTuner(const LayerSpaces& spaces, const DeviceKind& kind,
                       const SweepOptions& options, Store& store, Pacer& pacer,
                       std::optional<double> end_s)
    : layers_(spaces.entries()),
      device_(kind.judge()),
      options_(options),
      pacer_(pacer),
      start_s_(pacer.elapsed_s()),
      end_s_(end_s),
      context_{options, store, timeouts_of(options, kind.target()),
               known_limits(kind.target(), store), options.fresh ? store.last_trial_id() : 0},
      untuned_(kind.target(), no_results_),
      rates_(layers_.size()),
      searches_(layers_.size()),
      standings_(layers_.size()),
      crew_(kind.hire(options, pacer)) {}

void LayerTuner::prepare() {
  // Probes need the workers to themselves, so they come before any space is listed.
  DeviceProbe probe(device_.target, crew_, context_.store, pacer_, options_.fresh);
  constexpr std::int64_t kAny = std::numeric_limits<std::int64_t>::max();
  context_.limits = probe.confirm_limits({.work_group = kAny, .local_bytes = kAny});
  std::vector<std::vector<Plan>> references;
  references.reserve(layers_.size());
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    const Work work = work_of(layers_[i].space);
    rates_[i] = probe.rates(work);
    const std::optional<double> limit = limit_ms(work, rates_[i]);
    constexpr double kGuessedOperationsPerMs = 1e6;
    standings_[i] = {
        .count = layers_[i].places.size(),
        .limit_ms = limit.value_or((work.flops.value_or(0) + work.bytes) / kGuessedOperationsPerMs),
        .limit_is_guess = !limit};
    references.push_back(TrialPlanner(layers_[i].space).references());
  }
  crew_.load_for_benches(references, context_.timeouts);

  if (!options_.trial_budget && !end_s_) {
    default_trials_ =
        layers_.size() * std::max(kLeastTrialsPerLayer, kTrialsPerLayerAndWorker * crew_.size());
  }
  if (end_s_) return;
  pacer_.plan_trials(default_trials_ ? *default_trials_ : layers_.size() * *options_.trial_budget);
}

void LayerTuner::open(std::size_t layer) {
  std::unique_ptr<LayerSearch>& search = searches_[layer];
  const NamedValues untuned = untuned_.configs_of(layers_[layer].layer, false).choice().config;
  search = std::make_unique<LayerSearch>(layers_[layer].space, untuned, rates_[layer], context_);
  for (const std::optional<double>& time_ms : search->history()) {
    standings_[layer].record(time_ms, std::nullopt);
    pacer_.count_trial(std::nullopt, true);
  }
  update_standing(layer);
}

void LayerTuner::update_standing(std::size_t layer) {
  LayerStanding& standing = standings_[layer];
  const LayerSearch& search = *searches_[layer];
  standing.has_starts = search.has_starts();
  standing.is_closed =
      standing.trials + standing.running >= options_.trial_budget.value_or(SIZE_MAX) ||
      (default_trials_ && !standing.has_starts && search.has_converged());
}

LayerSearch::Kin LayerTuner::kin_of(std::size_t layer) const {
  LayerSearch::Kin kin;
  for (const std::size_t other : layers_[layer].kin) {
    if (searches_[other]) kin.push_back(searches_[other].get());
  }
  return kin;
}

std::size_t LayerTuner::trial_count() const {
  std::size_t count = 0;
  for (const LayerStanding& layer : standings_) count += layer.trials;
  return count;
}

double LayerTuner::whole_run_s() const {
  // It builds each layer twice, one after another, but a cache has those that were tried.
  const bool is_cached =
      driver_caches_programs(device_.target) || !ProgramCache::default_folder().empty();
  constexpr double kCachedShare = 0.08;
  double sum_s = 0;
  double tried = 0;
  for (const auto& search : searches_) {
    const std::optional<double> seconds = search ? search->quickest_build_s() : std::nullopt;
    sum_s += seconds.value_or(0);
    tried += seconds ? 1 : 0;
  }
  const double untried_s =
      sum_s / std::max(1.0, tried) * (static_cast<double>(layers_.size()) - tried);
  constexpr double kStartSeconds = 1;
  return std::min(kStartSeconds + 2 * sum_s * (is_cached ? kCachedShare : 1) + untried_s +
                      kNetworkTimingSeconds,
                  kMostForWholeRun * (end_s_.value() - start_s_));
}

double LayerTuner::confirmation_s() const {
  constexpr double kTrialsPerContest = 3;
  double sum_s = 0;
  for (const LayerStanding& layer : standings_) {
    if (layer.timed_trials == 0) continue;
    const double trial_s = layer.spent_s / static_cast<double>(layer.timed_trials);
    sum_s += kContestSeconds + kTrialsPerContest * trial_s / static_cast<double>(crew_.size());
  }
  return std::min(sum_s, kMostForConfirming * (end_s_.value() - start_s_));
}

bool LayerTuner::is_search_over() const {
  const bool has_starts = std::ranges::any_of(
      standings_, [](const LayerStanding& layer) { return layer.has_starts && !layer.is_closed; });
  if (end_s_) {
    // A layer's starts matter more than another's confirmation.
    const double kept_s = whole_run_s() + (has_starts ? 0 : confirmation_s());
    return next_id_ > 0 && pacer_.elapsed_s() > *end_s_ - kept_s;
  }
  return default_trials_ && !has_starts &&
         (trial_count() + errands_.size() >= *default_trials_ ||
          pacer_.elapsed_s() - start_s_ > kLongestDefaultSearchSeconds);
}

void LayerTuner::submit(Job job, Errand errand) {
  job.id = next_id_++;
  job.caches_programs = !driver_caches_programs(device_.target) && !device_.target.emulated;
  errand.start_s = pacer_.elapsed_s();
  errands_.emplace(job.id, std::move(errand));
  crew_.submit(std::move(job));
  crew_.start_jobs();
}

bool LayerTuner::start_trial() {
  if (is_search_over()) return false;
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    standings_[i].has_ready_worker = searches_[i] && crew_.has_ready_worker(searches_[i]->bench());
  }
  const std::optional<std::size_t> layer = next_layer(standings_);
  if (!layer) return false;
  if (!searches_[*layer]) {
    // Its stored trials may leave it no claim.
    open(*layer);
    return true;
  }
  LayerSearch& search = *searches_[*layer];
  std::optional<Config> config = search.propose(kin_of(*layer));
  if (!config) {
    standings_[*layer].is_closed = true;
    return true;
  }
  submit(search.job_of(Job::Kind::trial, {*config}), {*layer, config});
  ++standings_[*layer].running;
  update_standing(*layer);
  return true;
}

bool LayerTuner::start_contest() {
  if (unconfirmed_.empty()) return false;
  const auto next = std::ranges::max_element(unconfirmed_, {}, [&](std::size_t layer) {
    return std::pair(standings_[layer].running == 0, weight_of(standings_[layer]));
  });
  const std::size_t layer = *next;
  unconfirmed_.erase(next);
  double total_ms = std::numeric_limits<double>::min();
  for (const LayerStanding& standing : standings_) total_ms += weight_of(standing);
  const double share = weight_of(standings_[layer]) / total_ms;
  const std::vector<Config> entrants =
      searches_[layer]->enter_contest(share < kLightShare ? 2 : Contest::kUsualLeaders);
  if (entrants.empty()) return true;
  Job job = searches_[layer]->job_of(Job::Kind::confirm, entrants);
  // All layers together get two seconds more where the winner is in doubt.
  job.allowance = {kContestSeconds, kContestSeconds + 2 * share};
  submit(std::move(job), {layer});
  return true;
}

void LayerTuner::take_result(JobResult done) {
  const Errand errand = std::move(errands_.extract(done.id).mapped());
  LayerSearch& search = *searches_[errand.layer];
  if (!errand.config) {
    if (!search.conclude_contest(std::move(done))) unconfirmed_.push_back(errand.layer);
    return;
  }
  LayerStanding& standing = standings_[errand.layer];
  --standing.running;
  if (done.outcome.status == Status::machine_fault) {
    const std::string text =
        "the machine failed a trial, which is not stored: " + done.outcome.message;
    if (++machine_faults_ == kMostLayerMachineFaults) throw DeviceFailure(text);
    pacer_.note(text);
  } else {
    standing.record(done.outcome.time_ms(), pacer_.elapsed_s() - errand.start_s);
    pacer_.count_trial(std::nullopt);
  }
  search.record(*errand.config, std::move(done.outcome));
  update_standing(errand.layer);
  note_milestone(false);
}

void LayerTuner::note_milestone(bool is_last) {
  constexpr double kLeastInterval = 0.5;
  const std::optional<double> estimate_ms = network_estimate_ms(standings_);
  pacer_.show_best(estimate_ms);
  if (!estimate_ms) return;
  const double elapsed_s = pacer_.elapsed_s() - start_s_;
  if (is_last || milestones_.empty() ||
      (*estimate_ms < milestones_.back().estimate_ms &&
       elapsed_s > milestones_.back().elapsed_s + kLeastInterval)) {
    milestones_.push_back({elapsed_s, *estimate_ms, trial_count()});
  }
}

void LayerTuner::work(const char* activity, const std::function<bool()>& start,
                      const std::function<bool()>& is_over) {
  while (true) {
    try {
      pacer_.tick(activity);
    } catch (const Interrupted&) {
      // A crew that is told to stop gives what it has, and no failure.
      if (options_.stop == nullptr || !*options_.stop) throw;
      for (JobResult& done : crew_.poll({})) take_result(std::move(done));
      throw;
    }
    if (is_over()) return;
    const bool has_started = crew_.pending() < crew_.size() && start();
    if (!has_started && crew_.pending() == 0) return;
    // Between proposals a GPU's workers must get their turns. On the CPU, a turn would be
    // disturbed.
    if (has_started && device_.runs_on_host()) continue;
    for (JobResult& done : crew_.poll(std::chrono::milliseconds(has_started ? 0 : 200))) {
      take_result(std::move(done));
    }
  }
}

void LayerTuner::tune() {
  prepare();
  // Under a time budget, the last trials end while the first contests run.
  work(
      "searching", [&] { return start_trial(); },
      [&] { return end_s_ && is_search_over() && trial_count() > 0; });
  note_milestone(true);
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    if (searches_[i]) unconfirmed_.push_back(i);
  }
  const auto is_time_up = [&] { return end_s_ && pacer_.elapsed_s() > *end_s_ - whole_run_s(); };
  const auto is_contest = [](const auto& entry) { return !entry.second.config; };
  work(
      "confirming", [&] { return start_contest(); },
      [&] {
        return is_time_up() || (unconfirmed_.empty() && std::ranges::none_of(errands_, is_contest));
      });
  crew_.cancel();
  ProgramCache(ProgramCache::default_folder()).trim();
  const auto untried = std::ranges::count(standings_, 0, &LayerStanding::trials);
  if (untried > 0 && is_time_up()) {
    pacer_.note(fmt::format("the time ran out with {} of {} untried; the same command goes on",
                            untried, count_of(layers_.size(), "distinct layer")));
  }
}

void LayerTuner::report_to(SweepReport& report) {
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    if (!searches_[i]) continue;
    const Result& result = report.results.emplace_back(searches_[i]->result());
    if (const auto why = searches_[i]->failure()) {
      report.failures.push_back(report.failure_of_study[result.study.id] =
                                    fmt::format("layer \"{}\": {}", layers_[i].layer.name, *why));
    }
  }
}

}  // namespace cltune
