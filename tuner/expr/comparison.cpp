#include <algorithm>

#include "tuner/expr/operators.hpp"
#include "tuner/support/error.hpp"

namespace cltune::expr {
namespace {

std::partial_ordering order_of(Operand left, Operand right) {
  if (left.is_number() && right.is_number()) return order_numbers(left, right);
  if (left.is(Value::Kind::string) && right.is(Value::Kind::string)) {
    return left.as_string() <=> right.as_string();
  }
  if (!left.is(Value::Kind::list) || !right.is(Value::Kind::list)) {
    throw InputError("cannot order {} and {}", left.describe(), right.describe());
  }
  const auto [a, b] = std::ranges::mismatch(left.as_list(), right.as_list());
  if (a == left.as_list().end() || b == right.as_list().end()) {
    return left.as_list().size() <=> right.as_list().size();
  }
  return order_of(Operand(*a), Operand(*b));
}

bool are_equal(Operand left, Operand right) {
  if (left.is_number() != right.is_number()) return false;
  if (left.is_number()) return std::is_eq(order_numbers(left, right));
  if (left.is(Value::Kind::string) != right.is(Value::Kind::string)) return false;
  return left.is(Value::Kind::string) ? left.as_string() == right.as_string()
                                      : left.as_list() == right.as_list();
}

bool is_member(Operand item, Operand container) {
  if (container.is(Value::Kind::string)) {
    return container.as_string().find(item.as_string()) != std::string::npos;
  }
  return std::ranges::any_of(container.as_list(),
                             [&](const Value& other) { return are_equal(item, Operand(other)); });
}

}  // namespace

std::partial_ordering order_numbers(Operand left, Operand right) {
  if (left.is_integer() && right.is_integer()) return left.as_integer() <=> right.as_integer();
  const std::partial_ordering rounded = left.as_real() <=> right.as_real();
  if (std::is_neq(rounded) || left.is_integer() == right.is_integer()) return rounded;
  // The integer rounds to the real, so the real is whole: compare them as integers if it fits.
  if (left.as_real() == 0x1p63) return right.is_integer() <=> left.is_integer();
  return left.as_integer() <=> right.as_integer();
}

bool compare(Operation operation, Operand left, Operand right, Workspace& workspace) {
  if (!right.is_number()) workspace.spend_on(right);
  switch (operation) {
    case Operation::equal:
      return are_equal(left, right);
    case Operation::not_equal:
      return !are_equal(left, right);
    case Operation::less:
      return std::is_lt(order_of(left, right));
    case Operation::less_equal:
      return std::is_lteq(order_of(left, right));
    case Operation::greater:
      return std::is_gt(order_of(left, right));
    case Operation::greater_equal:
      return std::is_gteq(order_of(left, right));
    default:
      return is_member(left, right) == (operation == Operation::in);
  }
}

}  // namespace cltune::expr
