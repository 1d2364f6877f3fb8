#pragma once

#include "tuner/io/array_file.hpp"

namespace cltune {

/// The file's array without its opacity channel, if it has one.
[[nodiscard]] Array colours_of(const ArrayFile& file);

/// New colours as the kind of file that `original` is, with its opacity. Where the colours are the
/// smaller, the opacity is cropped evenly, a leftover row or column coming off the top or left.
[[nodiscard]] ArrayFile with_colours(const ArrayFile& original, Array colours);

}  // namespace cltune
