#pragma once

#include "tuner/search/stepwise_strategy.hpp"

namespace cltune {

/// Tries the starts, then steps from the fastest config that still has an untried neighbour.
/// Kinds of step that paid before go first.
class LocalSearch : public StepwiseStrategy {
 public:
  using StepwiseStrategy::StepwiseStrategy;

  void tell(const Config& config, std::optional<double> time) override;

 private:
  /// An axis, and the value that it moves to.
  using Move = std::pair<std::size_t, std::size_t>;
  struct Origin {
    Move move;
    double time = 0;
  };

  std::optional<Config> choose() override;
  [[nodiscard]] std::optional<Config> free_neighbour(const Config& from, double time);

  std::set<Config> exhausted_;
  std::map<Config, Origin> origins_;
  /// The time after each move over the time before it, when it was last made.
  std::map<Move, double> ratios_;
};

}  // namespace cltune
