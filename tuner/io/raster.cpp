#include "tuner/io/raster.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "tuner/support/error.hpp"

namespace cltune::detail {
namespace {

ElementType sample_type_for(unsigned white) {
  return white > 255 ? ElementType::u16 : ElementType::u8;
}

}  // namespace

void check_image_size(std::size_t width, std::size_t height) {
  // At 8 bytes a pixel, the size must also fit a 32-bit host's addresses.
  constexpr std::size_t kMaxPixels = std::size_t{1} << (sizeof(std::size_t) > 4 ? 30 : 27);
  if (width == 0 || height == 0) throw InputError("an image of {}x{} is empty", width, height);
  if (width > kMaxPixels / height) {
    throw InputError("an image of {}x{} is over the limit of {} pixels", width, height, kMaxPixels);
  }
}

ArrayFile blank_image(const ImageShape& shape, unsigned full_scale) {
  check_image_size(shape.width, shape.height);
  std::vector<std::size_t> sides{shape.height, shape.width};
  if (shape.channels > 1) sides.push_back(shape.channels);
  return {.array = Array::zeros(sample_type_for(full_scale), sides),
          .is_image = true,
          .has_alpha = shape.channels % 2 == 0,
          .full_scale = static_cast<double>(full_scale)};
}

ImageShape image_shape_of(const Array& array, std::string_view format) {
  const std::vector<std::size_t>& sides = array.shape;
  if (array.bytes.empty() || !(sides.size() == 2 || (sides.size() == 3 && sides[2] <= 4))) {
    throw InputError(
        "{} cannot hold an array of shape ({}): an image has a height, a width and 1 to 4 "
        "channels; use .npy",
        format, fmt::format("{}", fmt::join(sides, ", ")));
  }
  return {sides[1], sides[0], sides.size() == 3 ? sides[2] : 1};
}

unsigned white_of(const ArrayFile& file) {
  if (file.full_scale == 0) return 255;
  if (file.full_scale >= 1 && file.full_scale <= 65535) {
    return static_cast<unsigned>(std::lround(file.full_scale));
  }
  throw InputError("an image's white must be from 1 to 65535, not {}; use .npy", file.full_scale);
}

Array quantise(const ArrayFile& file, unsigned white) {
  const double top = white;
  const double scale = top / white_of(file);
  Array samples = Array::zeros(sample_type_for(white), file.array.shape);
  const std::size_t count = samples.count();
  for (std::size_t i = 0; i < count; ++i) samples.set(i, std::min(file.array.get(i) * scale, top));
  return samples;
}

void convert_byte_order(Array& array, std::endian order) {
  const std::size_t size = size_of(array.type);
  if (order == std::endian::native || size == 1) return;
  for (std::size_t at = 0; at < array.bytes.size(); at += size) {
    std::reverse(&array.bytes[at], &array.bytes[at] + size);
  }
}

std::string_view bytes_of(const Array& array) {
  return {reinterpret_cast<const char*>(array.bytes.data()), array.bytes.size()};
}

}  // namespace cltune::detail
