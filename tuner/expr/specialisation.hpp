#pragma once

#include <span>
#include <vector>

#include "tuner/expr/tree.hpp"

namespace cltune::expr {

/// See Expression::specialised().
[[nodiscard]] ExpressionNode specialise_tree(ExpressionNode root, std::span<const Value> slots,
                                             const std::vector<bool>& known);

}  // namespace cltune::expr
