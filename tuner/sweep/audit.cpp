#include "tuner/sweep/audit.hpp"

#include <algorithm>

#include "tuner/support/random.hpp"
#include "tuner/sweep/search_loop.hpp"

namespace cltune {
namespace {

void sample_pruned(std::vector<Config>& configs, Estimator& estimator, Random& random) {
  constexpr std::size_t kEachWay = 8;
  if (configs.size() <= 2 * kEachWay) return;
  random.shuffle(configs);
  std::multimap<double, Config> by_promise;
  for (std::size_t i = kEachWay; i < configs.size(); ++i) {
    by_promise.emplace(estimator.estimate(configs[i]).expected_ms.value_or(0), configs[i]);
    if (by_promise.size() > kEachWay) by_promise.erase(std::prev(by_promise.end()));
  }
  configs.resize(kEachWay);
  for (const auto& [time_ms, config] : by_promise) configs.push_back(config);
}

void add_finding(Audit::Finding& finding, std::optional<double> time_ms) {
  ++finding.configs;
  if (time_ms) finding.best_ms = std::min(*time_ms, finding.best_ms.value_or(*time_ms));
}

}  // namespace

Audit audit_pruning(Pruner& pruner, const ConfigSet& configs, bool all, std::uint64_t seed,
                    Evaluator& evaluator, Notebook& notebook, Pacer& pacer) {
  Audit audit;
  const std::multimap<double, Config> survivors = notebook.ranking(pruner.allowed());
  if (!survivors.empty()) audit.survivor_ms = survivors.begin()->first;

  std::map<std::string, std::vector<Config>> by_reason;
  for (std::size_t i = 0; i < configs.listed.size(); ++i) {
    const Config config = configs.listed.at(i);
    const std::optional<PruningReason> reason = pruner.reason(config);
    const bool has_survived = notebook.find(config) != nullptr && pruner.allowed().contains(config);
    if (reason && !reason->is_hard && !has_survived) by_reason[reason->name].push_back(config);
  }
  Random random(seed);
  for (auto& [reason, pruned] : by_reason) {
    if (!all) sample_pruned(pruned, pruner.estimator(), random);
    ensure_trials(pruned, "auditing", evaluator, notebook, pacer);
    for (const Config& config : pruned) {
      const std::optional<double> time_ms = notebook.find(config)->outcome.time_ms();
      add_finding(audit.by_reason[reason], time_ms);
      add_finding(audit.pruned, time_ms);
    }
  }
  return audit;
}

}  // namespace cltune
