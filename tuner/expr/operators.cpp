#include "tuner/expr/operators.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "tuner/expr/arithmetic.hpp"
#include "tuner/support/error.hpp"

namespace cltune::expr {
namespace {

std::int64_t integer_power(std::int64_t base, std::int64_t exponent) {
  std::int64_t result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = checked_multiply(result, base);
    if (exponent > 1) base = checked_multiply(base, base);
  }
  return result;
}

Operand shifted(Operation operation, std::int64_t value, std::int64_t count) {
  if (count < 0) fail_arithmetic("cannot shift by a negative count");
  const std::int64_t bits = std::min<std::int64_t>(count, 63);
  if (operation == Operation::shift_right) return Operand(value >> bits);
  check_overflow(value != 0 && (count > 63 || (value << bits >> bits) != value));
  return Operand(value << bits);
}

Operand bitwise(Operation operation, Operand left, Operand right) {
  const std::int64_t a = left.as_integer();
  const std::int64_t b = right.as_integer();
  const std::int64_t bits = operation == Operation::bit_and  ? a & b
                            : operation == Operation::bit_or ? a | b
                                                             : a ^ b;
  const bool booleans = left.is(Value::Kind::boolean) && right.is(Value::Kind::boolean);
  return booleans ? Operand(bits != 0) : Operand(bits);
}

double real_modulo(double left, double right) {
  check_divisor(right == 0);
  const double remainder = std::fmod(left, right);
  if (remainder == 0) return std::copysign(0.0, right);
  return (remainder < 0) == (right < 0) ? remainder : remainder + right;
}

double real_arithmetic(Operation operation, double left, double right) {
  switch (operation) {
    case Operation::add:
      return left + right;
    case Operation::subtract:
      return left - right;
    case Operation::multiply:
      return left * right;
    case Operation::divide:
      check_divisor(right == 0);
      return left / right;
    case Operation::floor_divide:
      // Not floor(left / right), whose rounding can disagree with %: 1 // 0.1 is 9.
      return std::round((left - real_modulo(left, right)) / right);
    case Operation::modulo:
      return real_modulo(left, right);
    default:
      check_divisor(left == 0 && right < 0);
      return std::pow(left, right);
  }
}

Operand concatenated(Operand left, Operand right, Workspace& workspace) {
  if (left.is(Value::Kind::string)) return workspace.keep(left.as_string() + right.as_string());
  std::vector<Value> items = left.as_list();
  std::ranges::copy(right.as_list(), std::back_inserter(items));
  return workspace.keep(std::move(items));
}

Operand item_at(Operand sequence, std::int64_t position, Workspace& workspace) {
  const bool is_string = sequence.is(Value::Kind::string);
  const auto size = is_string ? std::ssize(sequence.as_string()) : std::ssize(sequence.as_list());
  if (position < -size || position >= size) {
    throw InputError("index {} is outside {}", position, sequence.describe());
  }
  const auto at = static_cast<std::size_t>(position < 0 ? position + size : position);
  return is_string ? workspace.keep(sequence.as_string().substr(at, 1))
                   : Operand(sequence.as_list()[at]);
}

}  // namespace

Operand apply_unary(Operation operation, Operand operand) {
  if (operation == Operation::invert) return Operand(~operand.as_integer());
  const bool negate = operation == Operation::negate;
  if (!operand.is_integer()) return Operand(negate ? -operand.as_real() : operand.as_real());
  return Operand(negate ? checked_subtract(0, operand.as_integer()) : operand.as_integer());
}

Operand apply_binary(Operation operation, Operand left, Operand right, Workspace& workspace) {
  using enum Operation;
  if (operation == index) return item_at(left, right.as_integer(), workspace);
  if (operation == shift_left || operation == shift_right) {
    return shifted(operation, left.as_integer(), right.as_integer());
  }
  if (operation == bit_and || operation == bit_or || operation == bit_xor) {
    return bitwise(operation, left, right);
  }
  if (left.is_integer() && right.is_integer()) {
    const std::int64_t a = left.as_integer();
    const std::int64_t b = right.as_integer();
    if (operation == add) return Operand(checked_add(a, b));
    if (operation == subtract) return Operand(checked_subtract(a, b));
    if (operation == multiply) return Operand(checked_multiply(a, b));
    if (operation == floor_divide) return Operand(floored_division(a, b).quotient);
    if (operation == modulo) return Operand(floored_modulo(a, b));
    if (operation == power && b >= 0) return Operand(integer_power(a, b));
  }
  if (operation == add && !left.is_number()) return concatenated(left, right, workspace);
  const double left_real = left.as_real();
  return Operand(checked_real(real_arithmetic(operation, left_real, right.as_real())));
}

}  // namespace cltune::expr
