#include "tuner/sweep/contest.hpp"

#include <algorithm>
#include <set>

#include "tuner/measure/crew.hpp"
#include "tuner/measure/statistics.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/hash.hpp"

namespace cltune {
namespace {

/// A config that was this much slower than the fastest was not merely unlucky.
constexpr double kLeaderRatio = 1.5;
/// Unless other programs took most of the machine, which one more entrant guards against.
constexpr double kRunnerUpRatio = 5;
constexpr std::size_t kMostDeviceLeaders = 12;

bool works(const Notebook& notebook, const std::optional<Config>& config) {
  const Trial* trial = config ? notebook.find(*config) : nullptr;
  return trial != nullptr && trial->outcome.time_ms();
}

void add_once(std::vector<Config>& configs, const Config& config) {
  if (std::ranges::find(configs, config) == configs.end()) configs.push_back(config);
}

std::vector<Config> leaders_of(const Contest& contest, const Notebook& notebook) {
  const std::multimap<double, Config> ranking = notebook.ranking(contest.eligible);
  std::vector<Config> leaders;
  for (const auto& [time_ms, config] : ranking) {
    const double reach = leaders.size() < 2 ? kRunnerUpRatio : kLeaderRatio;
    if (leaders.size() == contest.most_leaders || time_ms > reach * ranking.begin()->first) break;
    leaders.push_back(config);
  }
  // The fastest trials may all be those of a card that is a little faster than its twins.
  std::set<double> devices;
  for (const auto& [time_ms, config] : ranking) {
    if (devices.size() == kMostDeviceLeaders || time_ms > kRunnerUpRatio * ranking.begin()->first)
      break;
    const auto device = notebook.find(config)->outcome.find("run", kDeviceMetric);
    if (device && devices.insert(*device).second) add_once(leaders, config);
  }
  // Noise only adds time, so one fast run may be the truth about a config with a slow median.
  const auto fastest_run = std::ranges::min_element(ranking, {}, [&](const auto& entry) {
    return notebook.find(entry.second)->outcome.find("run", "fastest_ms").value_or(entry.first);
  });
  if (fastest_run != ranking.end()) add_once(leaders, fastest_run->second);
  for (const std::optional<Config>& other : {contest.holder, contest.baseline}) {
    if (works(notebook, other) && contest.eligible.contains(*other)) add_once(leaders, *other);
  }
  return leaders;
}

std::string key_of(const std::vector<Config>& entrants, std::size_t leader_count,
                   const Notebook& notebook) {
  std::string ids = std::to_string(leader_count);
  for (const Config& config : entrants) ids += fmt::format(" {}", notebook.find(config)->id);
  return fingerprint(ids);
}

}  // namespace

Contest::Entrants Contest::entrants(const Notebook& notebook) const {
  Entrants entered{leaders_of(*this, notebook)};
  entered.leader_count = entered.configs.size();
  if (works(notebook, baseline)) add_once(entered.configs, *baseline);
  entered.key = key_of(entered.configs, entered.leader_count, notebook);
  return entered;
}

bool Contest::conclude(const Entrants& entrants, JobResult timed, Notebook& notebook, Store& store,
                       Result& result) const {
  const std::vector<Config>& configs = entrants.configs;
  if (timed.outcome.status == Status::machine_fault) throw DeviceFailure(timed.outcome.message);
  if (timed.outcome.status != Status::ok) {
    notebook.record(configs[timed.culprit], std::move(timed.outcome));
    return false;
  }
  for (std::size_t i = 0; i < configs.size(); ++i) {
    const Trial& trial = *notebook.find(configs[i]);
    const double time_ms = median(timed.samples_ms[i]);
    store.add_observations(trial.id, {{"confirm", "time_ms", time_ms}});
    if (configs[i] != baseline) continue;
    result.baseline = trial;
    result.baseline_ms = time_ms;
  }
  timed.samples_ms.resize(entrants.leader_count);
  const std::size_t fastest = fastest_series(timed.samples_ms);
  result.contest_key = entrants.key;
  result.winner = *notebook.find(configs[fastest]);
  result.time_ms = median(timed.samples_ms[fastest]);
  const Interval interval = median_interval(timed.samples_ms[fastest]);
  result.time_low_ms = interval.low;
  result.time_high_ms = interval.high;
  result.transfer_ms = timed.outcome.find("confirm", "transfer_ms");
  return true;
}

bool Contest::decide(JobEvaluator& evaluator, Notebook& notebook, Store& store, Pacer& pacer,
                     Result& result) const {
  while (true) {
    const Entrants entered = entrants(notebook);
    if (entered.leader_count == 0) return false;
    if (auto stored = store.result_of_contest(notebook.study(), entered.key)) {
      result = std::move(*stored);
      return false;
    }
    JobResult timed = evaluator.confirm(
        entered.configs, {pacer.confirmation_allowance_s(), pacer.longest_confirmation_s()},
        [&] { pacer.tick("confirming"); });
    if (conclude(entered, std::move(timed), notebook, store, result)) return true;
  }
}

}  // namespace cltune
