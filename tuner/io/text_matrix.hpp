#pragma once

#include <string>
#include <string_view>

#include "tuner/support/array.hpp"

namespace cltune::detail {

/// The 2D fp64 array in normalised text (docs/data-files.md gives the forms). Throws InputError
/// naming `file`, the line and the value.
[[nodiscard]] Array parse_text_matrix(std::string_view text, const std::string& file);

}  // namespace cltune::detail
