#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tuner/expr/tree.hpp"

namespace cltune::expr {

/// The tree of `text`, reading `names[i]` from slot i. Throws InputError with the bare cause.
[[nodiscard]] ExpressionNode parse_tree(std::string_view text,
                                        const std::vector<std::string>& names);

}  // namespace cltune::expr
