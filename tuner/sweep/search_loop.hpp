#pragma once

#include <deque>

#include "tuner/measure/evaluator.hpp"
#include "tuner/search/strategy.hpp"
#include "tuner/sweep/heat_watch.hpp"
#include "tuner/sweep/notebook.hpp"
#include "tuner/sweep/pacer.hpp"

namespace cltune {

struct SearchPlan {
  /// Configs to try before the strategy's own. One outside the search space counts for nothing.
  std::deque<Config> first;
  /// Trials in the search space, reused ones included.
  std::size_t budget = 0;
  /// If set, the search may end once it has this many and the strategy has converged.
  std::optional<std::size_t> enough;
  std::size_t most_pending = SIZE_MAX;
  /// Called with each new outcome before the strategy hears of it.
  std::function<void(const Config&, const Outcome&)> learn;
  HeatWatch::Settings heat;
};

/// Feeds the strategy's proposals to the evaluator and the outcomes back, until the budget, the
/// time or the space runs out. Fills in `tried`, `reused` and `converged`.
void run_search(const SearchSpace& space, SearchPlan plan, Strategy& strategy, Evaluator& evaluator,
                Notebook& notebook, Pacer& pacer, Counts& counts);

/// Gives each config a trial if it has none, with nothing else pending.
void ensure_trials(const std::vector<Config>& configs, const std::string& activity,
                   Evaluator& evaluator, Notebook& notebook, Pacer& pacer);

}  // namespace cltune
