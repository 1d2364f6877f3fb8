#pragma once

#include "tuner/measure/local_evaluator.hpp"
#include "tuner/sweep/notebook.hpp"
#include "tuner/sweep/pacer.hpp"

namespace cltune {

/// The fresh, interleaved timing that picks a winner from a search's leaders.
struct Contest {
  /// The configs that may win.
  const ConfigSet& eligible;
  std::optional<Config> baseline;
  /// The stored winner, which is among the leaders if it is eligible.
  std::optional<Config> holder;

  /// Fills in the winner, the baseline and their times, unless no config works. Returns false if
  /// they come from a stored contest between the same trials.
  bool decide(LocalEvaluator& evaluator, Notebook& notebook, Store& store, Pacer& pacer,
              Result& result) const;
};

}  // namespace cltune
