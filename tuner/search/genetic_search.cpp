#include "tuner/search/genetic_search.hpp"

#include <algorithm>
#include <iterator>

#include "tuner/search/mutation.hpp"

namespace cltune {
namespace {

constexpr std::size_t kPopulationSize = 12;
constexpr int kBreedingAttempts = 32;
constexpr double kMutationChance = 0.5;

}  // namespace

const Config& GeneticSearch::select_parent() {
  // A tournament of two.
  const std::size_t size = std::min(kPopulationSize, ranking().size());
  const std::size_t first = random().below(size);
  const std::size_t second = random().below(size);
  return std::next(ranking().begin(), static_cast<std::ptrdiff_t>(std::min(first, second)))->second;
}

Config GeneticSearch::cross_parents() {
  Config child = select_parent();
  const Config& other = select_parent();
  for (std::size_t axis = 0; axis < child.size(); ++axis) {
    if (random().below(2) == 0) child[axis] = other[axis];
  }
  return child;
}

std::optional<Config> GeneticSearch::choose() {
  if (auto start = free_start()) return start;
  if (ranking().empty() || ranking().size() + pending().size() < kPopulationSize) {
    if (auto founder = free_random_config()) return founder;
  }
  for (int attempt = 0; !ranking().empty() && attempt < kBreedingAttempts; ++attempt) {
    Config child = cross_parents();
    if (random().fraction() >= kMutationChance && is_free(child)) return child;
    // This also repairs a child that breaks the constraints.
    if (auto mutant = mutate(space(), child, random()); mutant && is_free(*mutant)) return mutant;
  }
  return free_random_config();
}

}  // namespace cltune
