#pragma once

#include "tuner/io/array_file.hpp"

namespace cltune {

/// The file's array without its opacity channel, if it has one.
[[nodiscard]] Array colours_of(const ArrayFile& file);

/// An image as 8-bit RGBA: grey fills the three colours, and an image without opacity is opaque.
[[nodiscard]] Array rgba_of(const ArrayFile& image);

/// New colours as the kind of file that `original` is, with its opacity. Where the colours are the
/// smaller, the opacity is cropped evenly, a leftover row or column coming off the top or left.
/// RGBA pixels lose the opacity that a grey or RGB original lacks, and become grey again if they
/// can.
[[nodiscard]] ArrayFile with_colours(const ArrayFile& original, Array colours);

}  // namespace cltune
