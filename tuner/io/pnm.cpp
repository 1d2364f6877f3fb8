#include <algorithm>
#include <charconv>
#include <cstring>

#include "tuner/io/formats.hpp"
#include "tuner/io/raster.hpp"
#include "tuner/support/error.hpp"

namespace cltune::detail {
namespace {

constexpr std::string_view kPnmBlank = " \t\r\n\v\f";

[[noreturn]] void fail_truncated_pnm() {
  throw InputError("damaged PGM or PPM: the file is truncated");
}

void skip_pnm_comment(std::string_view& rest) {
  if (rest.starts_with('#')) rest.remove_prefix(std::min(rest.find_first_of("\r\n"), rest.size()));
}

unsigned take_pnm_number(std::string_view& rest, std::string_view what) {
  do {
    skip_pnm_comment(rest);
    rest.remove_prefix(std::min(rest.find_first_not_of(kPnmBlank), rest.size()));
  } while (rest.starts_with('#'));
  if (rest.empty()) fail_truncated_pnm();
  unsigned number = 0;
  const auto [end, failure] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
  rest.remove_prefix(end - rest.data());
  const bool ended =
      rest.empty() || rest[0] == '#' || kPnmBlank.find(rest[0]) != std::string_view::npos;
  if (failure != std::errc{} || !ended) {
    throw InputError("damaged PGM or PPM: {} is not a whole number in range", what);
  }
  return number;
}

// One blank ends a binary file's header, or a Windows line end if the length says so.
void skip_pnm_header_end(std::string_view& rest, std::size_t raster_bytes) {
  skip_pnm_comment(rest);
  if (rest.size() <= raster_bytes) fail_truncated_pnm();
  rest.remove_prefix(rest.starts_with("\r\n") && rest.size() >= raster_bytes + 2 ? 2 : 1);
}

std::string encode_pnm(const ArrayFile& file, const ImageShape& shape, std::size_t channels) {
  const unsigned white = white_of(file);
  Array samples = quantise(file, white);
  convert_byte_order(samples, std::endian::big);
  std::string bytes =
      fmt::format("P{}\n{} {}\n{}\n", channels == 1 ? 5 : 6, shape.width, shape.height, white);
  const std::string_view raster = bytes_of(samples);
  if (shape.channels == channels) {
    bytes += raster;
    return bytes;
  }
  const std::size_t size = size_of(samples.type);
  for (std::size_t at = 0; at < raster.size(); at += size) {
    for (std::size_t copy = 0; copy < channels; ++copy) bytes += raster.substr(at, size);
  }
  return bytes;
}

}  // namespace

ArrayFile decode_pnm(std::string_view bytes) {
  const bool ascii = bytes[1] == '2' || bytes[1] == '3';
  const std::size_t channels = bytes[1] == '3' || bytes[1] == '6' ? 3 : 1;
  std::string_view rest = bytes.substr(2);
  const std::size_t width = take_pnm_number(rest, "the width");
  const std::size_t height = take_pnm_number(rest, "the height");
  const unsigned maxval = take_pnm_number(rest, "the maxval");
  if (maxval < 1 || maxval > 65535) {
    throw InputError("damaged PGM or PPM: the maxval is {}, not from 1 to 65535", maxval);
  }
  check_image_size(width, height);
  const std::size_t count = width * height * channels;
  if (!ascii) skip_pnm_header_end(rest, maxval > 255 ? 2 * count : count);
  if (ascii && rest.size() < 2 * count) fail_truncated_pnm();

  ArrayFile image = blank_image({width, height, channels}, maxval);
  Array& array = image.array;
  if (!ascii) {
    std::memcpy(array.bytes.data(), rest.data(), array.bytes.size());
    convert_byte_order(array, std::endian::big);
    if (maxval == 255 || maxval == 65535) return image;
  }
  for (std::size_t i = 0; i < count; ++i) {
    const double sample = ascii ? take_pnm_number(rest, "a sample") : array.get(i);
    if (sample > maxval) {
      throw InputError("damaged PGM or PPM: a sample of {} is over the maxval, {}", sample, maxval);
    }
    array.set(i, sample);
  }
  return image;
}

std::string encode_pgm(const ArrayFile& file) {
  const ImageShape shape = image_shape_of(file.array, "PGM");
  if (shape.channels != 1) {
    throw InputError("PGM is grey, so it cannot hold {} channels; use .png or .npy",
                     shape.channels);
  }
  return encode_pnm(file, shape, 1);
}

std::string encode_ppm(const ArrayFile& file) {
  const ImageShape shape = image_shape_of(file.array, "PPM");
  if (shape.channels % 2 == 0) {
    throw InputError("PPM has no alpha, so it cannot hold {} channels; use .png or .npy",
                     shape.channels);
  }
  return encode_pnm(file, shape, 3);
}

}  // namespace cltune::detail
