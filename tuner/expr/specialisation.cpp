#include "tuner/expr/specialisation.hpp"

#include <algorithm>
#include <utility>

#include "tuner/expr/evaluation.hpp"
#include "tuner/support/error.hpp"

namespace cltune::expr {
namespace {

bool is_constant(const ExpressionNode& node) {
  return node.operation == Operation::constant;
}

bool is_constant_condition(const ExpressionNode& node) {
  return is_constant(node) && node.value.is_number();
}

/// Whether it reads no slot, and none of the `outer` variables declared around it.
bool is_closed(const ExpressionNode& node, std::size_t outer) {
  if (node.operation == Operation::slot) return false;
  if (node.operation == Operation::local) return node.slot >= outer;
  return std::ranges::all_of(
      node.operands, [&](const ExpressionNode& operand) { return is_closed(operand, outer); });
}

bool gives_boolean(const ExpressionNode& node) {
  return is_comparison(node.operation) || node.operation == Operation::chain ||
         node.operation == Operation::logical_not || node.operation == Operation::logical_and ||
         node.operation == Operation::logical_or;
}

void replace_by_operand(ExpressionNode& node, std::size_t which) {
  ExpressionNode operand = std::move(node.operands[which]);
  node = std::move(operand);
}

class Specialiser {
 public:
  Specialiser(std::span<const Value> slots, const std::vector<bool>& known)
      : slots_(slots), known_(known), evaluation_(slots) {}

  void simplify(ExpressionNode& node, std::size_t outer) {
    switch (node.operation) {
      case Operation::constant:
      case Operation::local:
        return;
      case Operation::slot:
        if (node.slot < std::min(known_.size(), slots_.size()) && known_[node.slot]) {
          node = {.value = slots_[node.slot]};
        }
        return;
      case Operation::for_clause:
      case Operation::if_clause:
        simplify(node.operands[0], outer);
        simplify(node.operands[1], outer + (node.operation == Operation::for_clause ? 1 : 0));
        return;
      case Operation::conditional:
        return simplify_conditional(node, outer);
      case Operation::logical_and:
      case Operation::logical_or:
        return simplify_logical(node, outer);
      default:
        for (ExpressionNode& operand : node.operands) simplify(operand, outer);
        fold(node, outer);
    }
  }

 private:
  void simplify_conditional(ExpressionNode& node, std::size_t outer) {
    simplify(node.operands[0], outer);
    if (is_constant_condition(node.operands[0])) {
      replace_by_operand(node, node.operands[0].value.as_bool() ? 1 : 2);
      return simplify(node, outer);
    }
    simplify(node.operands[1], outer);
    simplify(node.operands[2], outer);
  }

  void simplify_logical(ExpressionNode& node, std::size_t outer) {
    const bool deciding = node.operation == Operation::logical_or;
    simplify(node.operands[0], outer);
    if (is_constant_condition(node.operands[0]) && node.operands[0].value.as_bool() == deciding) {
      node = {.value = deciding};
      return;
    }
    simplify(node.operands[1], outer);
    // `x and false` stays, since x may fail; `true and x` stays unless x is already a boolean.
    for (const std::size_t side : {0U, 1U}) {
      const ExpressionNode& other = node.operands[1 - side];
      if (is_constant_condition(other) && other.value.as_bool() != deciding &&
          gives_boolean(node.operands[side])) {
        return replace_by_operand(node, side);
      }
    }
    fold(node, outer);
  }

  void fold(ExpressionNode& node, std::size_t outer) {
    const bool ready = node.operation == Operation::comprehension
                           ? is_closed(node, outer)
                           : std::ranges::all_of(node.operands, is_constant);
    if (!ready) return;
    try {
      node = {.value = evaluation_.value_of(node).to_value()};
    } catch (const InputError&) {
      // It may never be reached, so evaluation reports it.
      return;
    }
  }

  std::span<const Value> slots_;
  const std::vector<bool>& known_;
  Evaluation evaluation_;  // Shared, so that all the parts together are bounded.
};

}  // namespace

ExpressionNode specialise_tree(ExpressionNode root, std::span<const Value> slots,
                               const std::vector<bool>& known) {
  Specialiser(slots, known).simplify(root, 0);
  return root;
}

}  // namespace cltune::expr
