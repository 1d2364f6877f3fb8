#include "tuner/search/replay.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/support/error.hpp"

namespace cltune {
namespace {

std::optional<std::size_t> replay_budget(const ReplayOptions& options) {
  const bool ends_by_itself = options.strategy == "auto" || options.strategy == "two-stage" ||
                              options.strategy == "exhaustive";
  return options.budget || ends_by_itself ? options.budget : kDefaultReplayBudget;
}

std::vector<double> fractions_along(const RecordedSpace& recorded,
                                    const std::vector<std::size_t>& positions) {
  const double optimum = recorded.optimum();
  std::vector<double> fractions;
  fractions.reserve(positions.size());
  double best = 0;
  for (const std::size_t position : positions) {
    if (const auto time = recorded.times[position]) best = std::max(best, optimum / *time);
    fractions.push_back(best);
  }
  return fractions;
}

ReplayResult summarise_replays(const std::vector<std::vector<double>>& runs) {
  const auto count = static_cast<double>(runs.size());
  ReplayResult result{.worst_fraction = 1};
  for (const std::vector<double>& run : runs) {
    result.curve.resize(std::max(result.curve.size(), run.size()));
    result.mean_evaluations += static_cast<double>(run.size());
    result.worst_fraction = std::min(result.worst_fraction, run.back());
  }
  result.mean_evaluations /= count;
  for (std::size_t step = 0; step < result.curve.size(); ++step) {
    for (const auto& run : runs) result.curve[step] += run[std::min(step, run.size() - 1)];
    result.curve[step] /= count;
  }
  result.mean_fraction = result.curve.back();
  if (runs.size() > 1) {
    double squares = 0;
    for (const auto& run : runs) squares += std::pow(run.back() - result.mean_fraction, 2);
    result.standard_error = std::sqrt(squares / (count - 1) / count);
  }
  return result;
}

}  // namespace

std::vector<std::size_t> replay_once(const RecordedSpace& recorded, Strategy& strategy,
                                     std::optional<std::size_t> budget, std::size_t jobs) {
  const std::size_t limit = budget.value_or(recorded.configs.size());
  std::vector<std::size_t> asked;
  for (std::size_t told = 0;; ++told) {
    const std::size_t wanted = std::min(jobs - (asked.size() - told), limit - asked.size());
    if (wanted > 0 && (budget || asked.empty() || !strategy.has_converged())) {
      for (const Config& config : strategy.ask(wanted)) {
        const std::optional<std::size_t> position = recorded.configs.find(config);
        if (!position) throw Error("the search asked for a config that {} lacks", recorded.file);
        asked.push_back(*position);
      }
    }
    if (told == asked.size()) return asked;
    strategy.tell(recorded.configs.at(asked[told]), recorded.times[asked[told]]);
  }
}

ReplayResult replay(const RecordedSpace& recorded, std::vector<Prior> priors,
                    const ReplayOptions& options) {
  if (options.seeds == 0 || options.jobs == 0 || options.budget == 0U) {
    throw InputError("a replay needs at least one seed, one job and one evaluation");
  }
  const SearchSpace space{
      .axes = recorded.axes, .configs = {recorded.configs}, .priors = std::move(priors)};
  std::vector<std::vector<double>> runs;
  runs.reserve(options.seeds);
  for (std::size_t run = 0; run < options.seeds; ++run) {
    const auto strategy = make_strategy(options.strategy, space, options.first_seed + run);
    const auto asked = replay_once(recorded, *strategy, replay_budget(options), options.jobs);
    if (asked.empty()) throw Error("the search asked for no config of {}", recorded.file);
    runs.push_back(fractions_along(recorded, asked));
  }
  return summarise_replays(runs);
}

}  // namespace cltune
