#pragma once

#include "tuner/search/stepwise_strategy.hpp"

namespace cltune {

/// A steady-state genetic algorithm: the fastest configs so far are the population, so a child
/// can be bred at any time without waiting for a generation to end. Failures never breed.
class GeneticSearch : public StepwiseStrategy {
 public:
  using StepwiseStrategy::StepwiseStrategy;

 private:
  std::optional<Config> choose() override;
  [[nodiscard]] const Config& select_parent();
  [[nodiscard]] Config cross_parents();
};

}  // namespace cltune
