#pragma once

#include <algorithm>

#include "tuner/search/stepwise_strategy.hpp"

namespace cltune {

/// Every config: the starts, then the others by their estimates. With a good time known early,
/// more of the rest can be pruned.
class ExhaustiveSearch : public StepwiseStrategy {
 public:
  ExhaustiveSearch(const SearchSpace& searched, std::uint64_t seed)
      : StepwiseStrategy(searched, seed) {
    const ConfigList& listed = searched.configs.listed;
    order_.reserve(listed.size());
    for (std::size_t i = 0; i < listed.size(); ++i) {
      order_.emplace_back(searched.estimate ? searched.estimate(listed[i]).value_or(0) : 0, i);
    }
    std::ranges::sort(order_);
  }

 private:
  std::optional<Config> choose() override {
    if (auto start = free_start()) return start;
    while (next_ < order_.size()) {
      Config config = space().configs.listed.at(order_[next_++].second);
      if (is_free(config)) return config;
    }
    return std::nullopt;
  }

  std::vector<std::pair<double, std::size_t>> order_;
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
