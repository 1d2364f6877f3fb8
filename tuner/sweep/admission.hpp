#pragma once

#include <optional>
#include <string>

#include "tuner/space/space.hpp"

namespace cltune {

/// Why the target cannot take the case, with `copies` of each buffer; empty if it can.
[[nodiscard]] std::optional<std::string> reason_to_refuse(const Space& space, std::size_t copies);

/// A warning if the target stores the case's precision but computes in another.
[[nodiscard]] std::optional<std::string> precision_note(const Space& space);

}  // namespace cltune
