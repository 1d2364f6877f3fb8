#include "tuner/expr/evaluation.hpp"

#include <array>
#include <utility>

#include "tuner/expr/arithmetic.hpp"
#include "tuner/expr/functions.hpp"
#include "tuner/expr/operators.hpp"
#include "tuner/support/error.hpp"

namespace cltune::expr {
namespace {

[[noreturn, gnu::noinline]] void fail_unset(const ExpressionNode& node) {
  throw InputError("\"{}\" has no value here", node.value.to_string());
}

}  // namespace

/// One copy per common operator, so that integers need no second dispatch.
template <Operation operation>
Operand Evaluation::binary(const ExpressionNode& node) {
  const Operand left = value_of(node.operands[0]);
  const Operand right = value_of(node.operands[1]);
  if (left.is_integer() && right.is_integer()) [[likely]] {
    const std::int64_t a = left.as_integer();
    const std::int64_t b = right.as_integer();
    if (operation == Operation::add) return Operand(checked_add(a, b));
    if (operation == Operation::subtract) return Operand(checked_subtract(a, b));
    if (operation == Operation::multiply) return Operand(checked_multiply(a, b));
    if (operation == Operation::floor_divide) return Operand(floored_division(a, b).quotient);
    if (operation == Operation::modulo) return Operand(floored_modulo(a, b));
    if (operation == Operation::equal) return Operand(a == b);
    if (operation == Operation::not_equal) return Operand(a != b);
    if (operation == Operation::less) return Operand(a < b);
    if (operation == Operation::less_equal) return Operand(a <= b);
    if (operation == Operation::greater) return Operand(a > b);
    if (operation == Operation::greater_equal) return Operand(a >= b);
  }
  return is_comparison(operation) ? Operand(compare(operation, left, right, workspace_))
                                  : apply_binary(operation, left, right, workspace_);
}

Operand Evaluation::branch(const ExpressionNode& node) {
  const std::vector<ExpressionNode>& operands = node.operands;
  switch (node.operation) {
    case Operation::slot:
      fail_unset(node);
    case Operation::local:
      return locals_[node.slot];
    case Operation::list:
    case Operation::comprehension:
      return build_list(node);
    case Operation::call:
      return call(node);
    case Operation::conditional:
      return value_of(operands[value_of(operands[0]).as_bool() ? 1 : 2]);
    case Operation::chain:
      return Operand(chain_holds(node));
    case Operation::in:
    case Operation::not_in:
      return Operand(membership_holds(node));
    case Operation::logical_not:
      return Operand(!value_of(operands[0]).as_bool());
    case Operation::logical_and:
      return Operand(value_of(operands[0]).as_bool() && value_of(operands[1]).as_bool());
    case Operation::logical_or:
      return Operand(value_of(operands[0]).as_bool() || value_of(operands[1]).as_bool());
    case Operation::negate:
    case Operation::unary_plus:
    case Operation::invert:
      return apply_unary(node.operation, value_of(operands[0]));
    case Operation::add:
      return binary<Operation::add>(node);
    case Operation::subtract:
      return binary<Operation::subtract>(node);
    case Operation::multiply:
      return binary<Operation::multiply>(node);
    case Operation::floor_divide:
      return binary<Operation::floor_divide>(node);
    case Operation::modulo:
      return binary<Operation::modulo>(node);
    case Operation::equal:
      return binary<Operation::equal>(node);
    case Operation::not_equal:
      return binary<Operation::not_equal>(node);
    case Operation::less:
      return binary<Operation::less>(node);
    case Operation::less_equal:
      return binary<Operation::less_equal>(node);
    case Operation::greater:
      return binary<Operation::greater>(node);
    case Operation::greater_equal:
      return binary<Operation::greater_equal>(node);
    default:
      const Operand left = value_of(operands[0]);
      return apply_binary(node.operation, left, value_of(operands[1]), workspace_);
  }
}

// The rarer nodes stay out of line, to keep the frame of branch() small.

[[gnu::noinline]] Operand Evaluation::call(const ExpressionNode& node) {
  std::array<Operand, kMaxArguments> arguments;
  std::size_t count = 0;
  for (const ExpressionNode& operand : node.operands) arguments.at(count++) = value_of(operand);
  return call_builtin(node.function, {arguments.data(), count}, workspace_);
}

[[gnu::noinline]] bool Evaluation::chain_holds(const ExpressionNode& node) {
  Operand left = value_of(node.operands[0]);
  for (std::size_t i = 0; i < node.comparisons.size(); ++i) {
    const Operand right = value_of(node.operands[i + 1]);
    if (!compare(node.comparisons[i], left, right, workspace_)) return false;
    left = right;
  }
  return true;
}

[[gnu::noinline]] bool Evaluation::membership_holds(const ExpressionNode& node) {
  const Operand item = value_of(node.operands[0]);
  const ExpressionNode& container = node.operands[1];
  if (container.operation != Operation::list) {
    return compare(node.operation, item, value_of(container), workspace_);
  }
  // `x in [a, b]` is common in constraints, and needs no list.
  bool found = false;
  for (const ExpressionNode& other : container.operands) {
    found = compare(Operation::equal, item, value_of(other), workspace_) || found;
  }
  return found == (node.operation == Operation::in);
}

[[gnu::noinline]] Operand Evaluation::build_list(const ExpressionNode& node) {
  std::vector<Value> items;
  for (const ExpressionNode& operand : node.operands) collect(operand, items);
  return workspace_.keep(std::move(items));
}

void Evaluation::collect(const ExpressionNode& node, std::vector<Value>& items) {
  if (node.operation == Operation::for_clause) {
    const Operand sequence = value_of(node.operands[0]);
    if (locals_.size() <= node.slot) locals_.resize(node.slot + 1);
    for (const Value& item : sequence.as_list()) {
      workspace_.spend(1);
      locals_[node.slot] = Operand(item);
      collect(node.operands[1], items);
    }
  } else if (node.operation == Operation::if_clause) {
    if (value_of(node.operands[0]).as_bool()) collect(node.operands[1], items);
  } else {
    items.push_back(value_of(node).to_value());
    check_list_size(items.size());
  }
}

}  // namespace cltune::expr
