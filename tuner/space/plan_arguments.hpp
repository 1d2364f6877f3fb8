#pragma once

#include <vector>

#include "tuner/space/space.hpp"

namespace cltune {

// These throw InputError at the expression that is at fault.

[[nodiscard]] VectorType evaluate_type(const Expression& expression, const Slots& slots);
[[nodiscard]] std::vector<std::size_t> evaluate_sizes(const std::vector<Expression>& expressions,
                                                      const Slots& slots, std::int64_t least);
[[nodiscard]] Argument plan_argument(const ArgumentSpec& spec, const Slots& slots);

}  // namespace cltune
