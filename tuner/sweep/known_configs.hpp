#pragma once

#include <optional>
#include <vector>

#include "tuner/estimate/limits.hpp"
#include "tuner/space/config_set.hpp"

namespace cltune {

/// The problem's starts that apply to the space's case and target, in the problem's order.
[[nodiscard]] std::vector<NamedValues> starts_of(const Space& space);

/// The wanted config if the set has it, else the nearest that is listed. The set must not be empty.
[[nodiscard]] Config nearest_in(const std::vector<Axis>& axes, const ConfigSet& configs,
                                const NamedValues& wanted);

/// The wanted config, or else the nearest in the space that is within the limits.
[[nodiscard]] std::optional<Config> nearest_allowed(const Space& space, const Limits& limits,
                                                    const NamedValues& wanted);

}  // namespace cltune
