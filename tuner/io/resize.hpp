#pragma once

#include <cstdint>

#include "tuner/support/array.hpp"

namespace cltune {

enum class Interpolation : std::uint8_t { nearest, bilinear, bicubic, lanczos };

/// One side of an image is scaled to `resized` pixels, of which `count` are kept from `first` on.
struct ResizedSide {
  std::size_t resized = 0;
  std::size_t first = 0;
  std::size_t count = 0;
};

/// Resizes and crops a u8 or u16 image of the shape {height, width, channels}, widening the filter
/// where it shrinks, so that nothing aliases. It goes along the rows first, and rounds to the
/// image's type after each pass, as Pillow does: networks were trained on that.
[[nodiscard]] Array resize_image(const Array& image, const ResizedSide& across,
                                 const ResizedSide& down, Interpolation interpolation);

}  // namespace cltune
