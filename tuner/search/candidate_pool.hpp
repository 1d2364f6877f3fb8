#pragma once

#include <functional>
#include <set>

#include "tuner/search/evidence.hpp"
#include "tuner/support/random.hpp"

namespace cltune {

/// The untried configs that the model weighs. It bounds the cost of a proposal in a space of any
/// size: the promising stay, and the rest make room for new draws and for neighbours.
class CandidatePool {
 public:
  using Filter = std::function<bool(const Config&)>;

  /// Takes only configs that pass `is_free`. The references must outlive it.
  CandidatePool(const SearchSpace& space, Evidence& evidence, Random& random, Filter is_free);

  [[nodiscard]] std::size_t size() const { return configs_.size(); }
  [[nodiscard]] const std::vector<Config>& configs() const { return configs_; }
  /// As Evidence describes them.
  [[nodiscard]] const Points& descriptions() const { return descriptions_; }

  /// Appends those that are free and new, and returns how many they are.
  std::size_t add(std::vector<Config> configs);
  /// Leaves only these rows, in this order.
  void keep(const std::vector<std::size_t>& rows);
  void reestimate() { evidence_.reestimate(configs_, descriptions_); }

  /// Up to `count` listed configs that are free and new, out of the next `attempts` in a random
  /// order that visits each once before any twice.
  [[nodiscard]] std::vector<Config> draw(std::size_t count, std::size_t attempts);
  /// Combinations that differ from the config in one parameter. Some may be outside the space.
  [[nodiscard]] std::vector<Config> neighbours_of(const Config& config);

 private:
  const SearchSpace& space_;
  Evidence& evidence_;
  Random& random_;
  Filter is_free_;

  std::vector<Config> configs_;
  std::set<Config> members_;
  Points descriptions_;
  std::vector<std::size_t> order_;
  std::size_t draws_ = 0;
};

}  // namespace cltune
