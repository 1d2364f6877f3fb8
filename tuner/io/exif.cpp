#include "tuner/io/exif.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace cltune::detail {

std::optional<unsigned> exif_orientation(std::string_view segment) {
  constexpr std::string_view kIdentifier("Exif\0\0", 6);
  if (!segment.starts_with(kIdentifier)) return std::nullopt;
  const std::string_view tiff = segment.substr(kIdentifier.size());
  const bool big_endian = tiff.starts_with("MM");
  // Past the end reads as 0: bad metadata is no reason to refuse good pixels.
  const auto number = [&](std::uint64_t at, std::size_t size) {
    unsigned value = 0;
    for (std::size_t i = 0; i < size && at + size <= tiff.size(); ++i) {
      const auto place = static_cast<std::size_t>(at + (big_endian ? i : size - 1 - i));
      value = value << 8 | static_cast<unsigned char>(tiff[place]);
    }
    return value;
  };

  // A TIFF directory is a count, then 12-byte entries of tag, type, count and value.
  constexpr unsigned kOrientationTag = 0x0112;
  const std::uint64_t directory = number(4, 4);
  for (std::uint64_t i = 0; i < number(directory, 2); ++i) {
    const std::uint64_t entry = directory + 2 + 12 * i;
    const unsigned value = number(entry + 8, 2);
    if (number(entry, 2) == kOrientationTag && value >= 1 && value <= 8) return value;
  }
  return std::nullopt;
}

Array turned_upright(Array image, unsigned orientation) {
  if (orientation == 1) return image;
  const bool transposed = orientation >= 5;
  const bool mirror_x = orientation % 4 >= 2;
  const bool mirror_y = orientation % 4 == 3 || orientation % 4 == 0;
  const std::size_t pixel_bytes = image.bytes.size() / (image.shape[0] * image.shape[1]);

  Array upright = Array::zeros(image.type, image.shape);
  if (transposed) std::swap(upright.shape[0], upright.shape[1]);
  const std::size_t height = upright.shape[0];
  const std::size_t width = upright.shape[1];
  for (std::size_t y = 0; y < height; ++y) {
    for (std::size_t x = 0; x < width; ++x) {
      const std::size_t column = mirror_x ? width - 1 - x : x;
      const std::size_t row = mirror_y ? height - 1 - y : y;
      const std::size_t from = transposed ? column * height + row : row * width + column;
      std::copy_n(&image.bytes[from * pixel_bytes], pixel_bytes,
                  &upright.bytes[(y * width + x) * pixel_bytes]);
    }
  }
  return upright;
}

}  // namespace cltune::detail
