#pragma once

#include "tuner/space/space.hpp"

namespace cltune {

/// The counts of a config. Throws InputError if the problem has no "fpga" key, or a count is
/// negative.
[[nodiscard]] Hardware hardware_of(const Space& space, ConfigView config);

}  // namespace cltune
