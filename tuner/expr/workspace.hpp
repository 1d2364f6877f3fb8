#pragma once

#include <cstddef>
#include <forward_list>
#include <string>
#include <vector>

#include "tuner/expr/limits.hpp"
#include "tuner/expr/operand.hpp"

namespace cltune::expr {

/// Owns the strings and lists that one evaluation makes, and holds it to its limits.
class Workspace {
 public:
  /// Counts a step that is checked later: without a loop, the text bounds the work.
  void count_step() { ++steps_; }
  void spend(std::size_t steps);
  /// Spends what it costs to visit all of a string or list.
  void spend_on(Operand operand);

  [[nodiscard]] Operand keep(std::string text);
  [[nodiscard]] Operand keep(std::vector<Value> items);

 private:
  std::size_t steps_ = 0;
  std::size_t steps_reckoned_ = kCheapSteps;
  std::forward_list<Value> kept_;
};

/// Throws if a list may not be this long.
void check_list_size(std::size_t items);

/// The costly steps of all this thread's evaluations, by which a loop over many can be bounded.
[[nodiscard]] std::size_t costly_steps_so_far();

}  // namespace cltune::expr
