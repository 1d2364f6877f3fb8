#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "tuner/expr/value.hpp"

namespace cltune {

/// What a node computes. The comments list its operands.
enum class Operation : std::uint8_t {
  constant,
  slot,
  local,        // A comprehension's variable.
  list,         // The items.
  index,        // Sequence, position.
  call,         // The arguments.
  conditional,  // Condition, if true, if false.
  chain,        // Three or more, with `comparisons` between them.
  // A comprehension is a nest of clauses, the innermost body being the item.
  comprehension,  // The first clause.
  for_clause,     // Sequence, body.
  if_clause,      // Condition, body.
  // One operand.
  logical_not,
  negate,
  unary_plus,
  invert,
  // Two operands.
  logical_and,
  logical_or,
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  modulo,
  power,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor,
  // Two operands, compared. These stay last.
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  in,
  not_in,
};

[[nodiscard]] constexpr bool is_comparison(Operation operation) {
  return operation >= Operation::equal;
}

/// `min` and `max` have one list or two arguments: longer calls are parsed as nested pairs.
enum class Builtin : std::uint8_t {
  min,
  max,
  abs,
  floor,
  ceil,
  round,
  to_int,
  to_float,
  sqrt,
  log2,
  len,
  sum,
  list,
  range,
  ceil_div,
  round_up,
  powers_of_two,
  is_power_of_two,
  size_of,
  pow,
  any,
  all,
};

struct ExpressionNode {
  Operation operation = Operation::constant;
  Builtin function = Builtin::min;  ///< Of a call.
  /// The slot read; in `local` and `for_clause`, how many `for` clauses enclose the variable's.
  std::size_t slot = 0;
  std::vector<ExpressionNode> operands;
  Value value;  ///< The constant; in `slot`, `local` and `for_clause`, the name.
  std::vector<Operation> comparisons;
};

}  // namespace cltune
