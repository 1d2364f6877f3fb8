#pragma once

#include "tuner/sweep/pacer.hpp"
#include "tuner/sweep/pruner.hpp"

namespace cltune {

/// Runs configs that were pruned on a bet, and compares them with the survivors. Unless `all`, it
/// runs a sample for each reason: the most promising, and as many drawn at random.
[[nodiscard]] Audit audit_pruning(Pruner& pruner, const ConfigSet& configs, bool all,
                                  std::uint64_t seed, Evaluator& evaluator, Notebook& notebook,
                                  Pacer& pacer);

}  // namespace cltune
