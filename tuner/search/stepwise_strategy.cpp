#include "tuner/search/stepwise_strategy.hpp"

namespace cltune {

std::vector<Config> StepwiseStrategy::ask(std::size_t count) {
  std::vector<Config> batch;
  while (batch.size() < count) {
    const std::optional<Config> config = choose();
    if (!config) break;
    taken_.insert(*config);
    if (space_.is_pruned && space_.is_pruned(*config)) continue;
    pending_.insert(*config);
    batch.push_back(*config);
  }
  return batch;
}

void StepwiseStrategy::reserve(const Config& config) {
  taken_.insert(config);
  if (space_.configs.contains(config)) pending_.insert(config);
}

void StepwiseStrategy::tell(const Config& config, std::optional<double> time) {
  taken_.insert(config);
  pending_.erase(config);
  if (time) ranking_.emplace(*time, config);
}

bool StepwiseStrategy::is_free(const Config& config) const {
  return !taken_.contains(config) && space_.configs.contains(config);
}

std::optional<Config> StepwiseStrategy::free_start() const {
  for (const Config& start : space_.starts) {
    if (is_free(start)) return start;
  }
  return std::nullopt;
}

std::optional<Config> StepwiseStrategy::free_random_config() {
  const std::size_t size = space_.configs.listed.size();
  constexpr std::size_t kDraws = 64;
  std::size_t position = 0;
  // When draws keep hitting taken configs few are left, and a walk finds them.
  for (std::size_t attempt = 0; size > 0 && attempt < kDraws + size; ++attempt) {
    position = attempt < kDraws ? random_.below(size) : (position + 1) % size;
    if (Config config = space_.configs.listed.at(position); !taken_.contains(config)) return config;
  }
  return std::nullopt;
}

}  // namespace cltune
