#pragma once

#include "tuner/space/space.hpp"

namespace cltune {

enum class Purpose : std::uint8_t { timing, exact_check };

/// What stands for a buffer that a plan does without.
[[nodiscard]] BufferPlan empty_buffer(const BufferSpec& spec);

/// Throws InputError at the expression or the data file that is at fault.
[[nodiscard]] BufferPlan plan_buffer(const Problem& problem, const BufferSpec& spec,
                                     const Slots& slots, Purpose purpose);

}  // namespace cltune
