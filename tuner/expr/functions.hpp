#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "tuner/expr/operand.hpp"
#include "tuner/expr/tree.hpp"
#include "tuner/expr/workspace.hpp"

namespace cltune::expr {

/// The most operands that a call node has.
inline constexpr std::size_t kMaxArguments = 3;

/// Throws InputError if there is no such function, or it takes another number of arguments.
[[nodiscard]] Builtin find_builtin(std::string_view name, std::size_t argument_count);

[[nodiscard]] Operand call_builtin(Builtin function, std::span<const Operand> arguments,
                                   Workspace& workspace);

}  // namespace cltune::expr
