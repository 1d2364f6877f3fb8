#pragma once

#include <vector>

#include "tuner/space/plan.hpp"

namespace cltune {

/// The plans with their buffers' Contents made and included, for another process. Throws
/// InputError if some cannot be made.
[[nodiscard]] Json pack_plans(std::vector<Plan> plans);
[[nodiscard]] std::vector<Plan> unpack_plans(const Json& packed);

}  // namespace cltune
