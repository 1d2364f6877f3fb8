#pragma once

#include "tuner/search/stepwise_strategy.hpp"

namespace cltune {

/// Simulated annealing. It does not know the budget, so it cools in rounds, each of which starts
/// hot from the fastest config so far. A batch holds several steps from the same position.
class AnnealingSearch : public StepwiseStrategy {
 public:
  using StepwiseStrategy::StepwiseStrategy;

  void tell(const Config& config, std::optional<double> time) override;

 private:
  std::optional<Config> choose() override;
  /// In the unit of log(time).
  [[nodiscard]] double temperature() const;

  /// The time and the config that the walk is at.
  std::optional<std::pair<double, Config>> position_;
  std::size_t steps_in_round_ = 0;
};

}  // namespace cltune
