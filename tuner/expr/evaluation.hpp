#pragma once

#include <span>
#include <vector>

#include "tuner/expr/operand.hpp"
#include "tuner/expr/tree.hpp"
#include "tuner/expr/workspace.hpp"

namespace cltune::expr {

/// Walks trees, under one budget of steps. Allocates only to build a string or a list.
///
/// Throws InputError with the bare cause. A result is valid while the tree, the slots and this are.
class Evaluation {
 public:
  explicit Evaluation(std::span<const Value> slots) : slots_(slots) {}

  [[nodiscard]] Operand value_of(const ExpressionNode& node) {
    workspace_.count_step();
    // Half of all nodes are leaves, so they skip the call and the dispatch.
    if (node.operation == Operation::constant) return Operand(node.value);
    if (node.operation == Operation::slot && node.slot < slots_.size()) {
      return Operand(slots_[node.slot]);
    }
    return branch(node);
  }

 private:
  Operand branch(const ExpressionNode& node);
  template <Operation operation>
  Operand binary(const ExpressionNode& node);
  Operand call(const ExpressionNode& node);
  bool chain_holds(const ExpressionNode& node);
  bool membership_holds(const ExpressionNode& node);
  Operand build_list(const ExpressionNode& node);
  void collect(const ExpressionNode& node, std::vector<Value>& items);

  std::span<const Value> slots_;
  std::vector<Operand> locals_;
  Workspace workspace_;
};

}  // namespace cltune::expr
