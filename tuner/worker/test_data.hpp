#pragma once

#include "tuner/space/plan.hpp"
#include "tuner/support/array.hpp"

namespace cltune {

/// An input buffer's contents. The same plan gives the same data in every worker.
[[nodiscard]] Array generate_data(const BufferPlan& buffer, std::uint64_t seed);

}  // namespace cltune
