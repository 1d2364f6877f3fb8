#pragma once

#include <optional>
#include <span>
#include <string>

#include "tuner/space/plan.hpp"

namespace cltune {

/// The median of the magnitudes other than 0 among evenly spaced elements; 0 if there are none.
[[nodiscard]] double typical_magnitude(const BufferPlan& buffer, std::span<const std::byte> bytes);

/// Where two results for an output first differ by more than their roundings can explain; empty if
/// they agree. Each may be off by the buffer's tolerance, which is none for integers by default.
[[nodiscard]] std::optional<std::string> first_disagreement(const BufferPlan& buffer,
                                                            std::span<const std::byte> expected,
                                                            std::span<const std::byte> got,
                                                            double input_magnitude);

}  // namespace cltune
