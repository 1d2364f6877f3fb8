#pragma once

#include <optional>
#include <string_view>

#include "tuner/support/array.hpp"

namespace cltune::detail {

/// The orientation, 1 to 8, in a JPEG's APP1 segment; nothing if it has none that is valid.
[[nodiscard]] std::optional<unsigned> exif_orientation(std::string_view segment);

/// The image as a viewer shows it.
[[nodiscard]] Array turned_upright(Array image, unsigned orientation);

}  // namespace cltune::detail
