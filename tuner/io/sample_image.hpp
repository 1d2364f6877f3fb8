#pragma once

#include <cstddef>

#include "tuner/io/array_file.hpp"

namespace cltune {

/// An 8-bit RGB landscape with gradients, edges and fine detail, on which filters show their
/// effect. The same size gives the same picture. Throws InputError for an empty or absurd size.
[[nodiscard]] ArrayFile make_sample_image(std::size_t width, std::size_t height);

}  // namespace cltune
