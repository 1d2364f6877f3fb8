#pragma once

#include <bit>
#include <cstddef>
#include <string_view>

#include "tuner/io/array_file.hpp"

// What the image formats share.
namespace cltune::detail {

struct ImageShape {
  std::size_t width = 0;
  std::size_t height = 0;
  std::size_t channels = 1;
};

/// Throws InputError if the image would be empty or absurdly large.
void check_image_size(std::size_t width, std::size_t height);

/// A black image of u8, or of u16 if `full_scale` needs it. An even channel count includes alpha.
[[nodiscard]] ArrayFile blank_image(const ImageShape& shape, unsigned full_scale);

/// Throws InputError, naming `format`, unless the array is an image of 1 to 4 channels.
[[nodiscard]] ImageShape image_shape_of(const Array& array, std::string_view format);

/// The value that stands for white, in 1..65535.
[[nodiscard]] unsigned white_of(const ArrayFile& file);

/// The samples, rounded and saturated, with the file's white moved to `white`.
[[nodiscard]] Array quantise(const ArrayFile& file, unsigned white);

/// Converts between the host's byte order and `order`, in either direction.
void convert_byte_order(Array& array, std::endian order);

[[nodiscard]] std::string_view bytes_of(const Array& array);

}  // namespace cltune::detail
