#pragma once

#include "tuner/search/stepwise_strategy.hpp"

namespace cltune {

/// Every config, in order.
class ExhaustiveSearch : public StepwiseStrategy {
 public:
  using StepwiseStrategy::StepwiseStrategy;

 private:
  std::optional<Config> choose() override {
    while (next_ < space().configs.listed.size()) {
      if (Config config = space().configs.listed.at(next_++); is_free(config)) return config;
    }
    return std::nullopt;
  }

  std::size_t next_ = 0;
};

/// Uniform draws without replacement.
class RandomSearch : public StepwiseStrategy {
 public:
  using StepwiseStrategy::StepwiseStrategy;

 private:
  std::optional<Config> choose() override { return free_random_config(); }
};

}  // namespace cltune
