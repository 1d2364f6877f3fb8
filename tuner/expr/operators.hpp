#pragma once

#include <compare>

#include "tuner/expr/operand.hpp"
#include "tuner/expr/tree.hpp"
#include "tuner/expr/workspace.hpp"

namespace cltune::expr {

[[nodiscard]] Operand apply_unary(Operation operation, Operand operand);

/// Arithmetic, bitwise operators and indexing.
[[nodiscard]] Operand apply_binary(Operation operation, Operand left, Operand right,
                                   Workspace& workspace);

[[nodiscard]] bool compare(Operation operation, Operand left, Operand right, Workspace& workspace);

/// Exact, even for an integer that no real can hold.
[[nodiscard]] std::partial_ordering order_numbers(Operand left, Operand right);

}  // namespace cltune::expr
