#pragma once

#include <vector>

#include "tuner/space/plan.hpp"

namespace cltune {

/// Compares two buffers of this type, and flushes the caches.
[[nodiscard]] Program harness_program(ElementType type);
/// Measures how far a buffer of one type is from one of another.
[[nodiscard]] Program accuracy_program(ElementType got, ElementType precise);

/// All that a worker builds before its first candidate: those above, and the references' own.
[[nodiscard]] std::vector<Program> programs_to_check_with(const std::vector<Plan>& references);

}  // namespace cltune
