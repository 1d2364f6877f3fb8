#include "tuner/sweep/contest.hpp"

#include <algorithm>

#include "tuner/measure/statistics.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/hash.hpp"

namespace cltune {
namespace {

constexpr std::size_t kMostLeaders = 4;
/// A config that was this much slower than the fastest was not merely unlucky.
constexpr double kLeaderRatio = 1.5;
/// Unless other programs took most of the machine, which one more entrant guards against.
constexpr double kRunnerUpRatio = 5;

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
    if (leaders.size() == kMostLeaders || time_ms > reach * ranking.begin()->first) break;
    leaders.push_back(config);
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

bool Contest::decide(LocalEvaluator& evaluator, Notebook& notebook, Store& store, Pacer& pacer,
                     Result& result) const {
  while (true) {
    std::vector<Config> entrants = leaders_of(*this, notebook);
    const std::size_t leader_count = entrants.size();
    if (leader_count == 0) return false;
    if (works(notebook, baseline)) add_once(entrants, *baseline);
    result.contest_key = key_of(entrants, leader_count, notebook);
    if (auto stored = store.result_of_contest(notebook.study(), result.contest_key)) {
      result = std::move(*stored);
      return false;
    }

    JobResult timed = evaluator.confirm(
        entrants, {pacer.confirmation_allowance_s(), pacer.longest_confirmation_s()},
        [&] { pacer.tick("confirming"); });
    if (timed.outcome.status == Status::machine_fault) throw DeviceFailure(timed.outcome.message);
    if (timed.outcome.status != Status::ok) {
      notebook.record(entrants[timed.culprit], std::move(timed.outcome));
      continue;
    }
    for (std::size_t i = 0; i < entrants.size(); ++i) {
      const Trial& trial = *notebook.find(entrants[i]);
      const double time_ms = median(timed.samples_ms[i]);
      store.add_observations(trial.id, {{"confirm", "time_ms", time_ms}});
      if (entrants[i] != baseline) continue;
      result.baseline = trial;
      result.baseline_ms = time_ms;
    }
    timed.samples_ms.resize(leader_count);
    const std::size_t fastest = fastest_series(timed.samples_ms);
    result.winner = *notebook.find(entrants[fastest]);
    result.time_ms = median(timed.samples_ms[fastest]);
    const Interval interval = median_interval(timed.samples_ms[fastest]);
    result.time_low_ms = interval.low;
    result.time_high_ms = interval.high;
    result.transfer_ms = timed.outcome.find("confirm", "transfer_ms");
    return true;
  }
}

}  // namespace cltune
