#pragma once

#include <optional>
#include <vector>

#include "tuner/estimate/limits.hpp"

namespace cltune {

/// The problem's starts that apply to the space's case and target, in the problem's order.
[[nodiscard]] std::vector<NamedValues> starts_of(const Space& space);

/// The wanted config, or else the nearest in the space that is within the limits.
[[nodiscard]] std::optional<Config> nearest_allowed(const Space& space, const Limits& limits,
                                                    const NamedValues& wanted);

}  // namespace cltune
