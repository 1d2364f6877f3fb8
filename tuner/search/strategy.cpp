#include "tuner/search/strategy.hpp"

#include <algorithm>

#include "tuner/search/annealing_search.hpp"
#include "tuner/search/genetic_search.hpp"
#include "tuner/search/local_search.hpp"
#include "tuner/search/model_search.hpp"
#include "tuner/search/simple_strategies.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {

std::vector<std::string> strategy_names() {
  return {"auto", "exhaustive", "random", "local", "genetic", "annealing", "two-stage"};
}

void check_strategy_name(const std::string& name) {
  if (std::ranges::count(strategy_names(), name) == 0) {
    throw InputError("unknown strategy \"{}\"{}", name, suggest(name, strategy_names()));
  }
}

std::unique_ptr<Strategy> make_strategy(const std::string& name, const SearchSpace& space,
                                        std::uint64_t seed) {
  check_strategy_name(name);
  if (name == "exhaustive") return std::make_unique<ExhaustiveSearch>(space, seed);
  if (name == "random") return std::make_unique<RandomSearch>(space, seed);
  if (name == "local") return std::make_unique<LocalSearch>(space, seed);
  if (name == "genetic") return std::make_unique<GeneticSearch>(space, seed);
  if (name == "annealing") return std::make_unique<AnnealingSearch>(space, seed);
  // Two-stage narrows the space between cases, and searches each as auto does.
  return make_model_search(space, seed);
}

}  // namespace cltune
