#include <png.h>

#include <cstdint>
#include <cstring>
#include <new>

#include "tuner/io/codec_guard.hpp"
#include "tuner/io/formats.hpp"
#include "tuner/io/raster.hpp"
#include "tuner/support/text.hpp"

namespace cltune::detail {
namespace {

[[noreturn]] void on_png_error(png_structp png, png_const_charp cause) {
  static_cast<CodecGuard*>(png_get_error_ptr(png))->fail(cause);
}

// libpng's warnings leave the pixels intact, and by default it would print them.
void on_png_warning(png_structp /*png*/, png_const_charp /*cause*/) {}

void take_png_bytes(png_structp png, png_bytep to, std::size_t count) {
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (count > rest.size()) png_error(png, "the file is truncated");
  std::memcpy(to, rest.data(), count);
  rest.remove_prefix(count);
}

void append_png_bytes(png_structp png, png_bytep from, std::size_t count) {
  bool out_of_memory = false;
  try {
    static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<char*>(from), count);
  } catch (const std::bad_alloc&) {
    out_of_memory = true;
  }
  if (out_of_memory) png_error(png, "out of memory");
}

/// Owns libpng's state for one file.
struct PngCodec {
  enum class Direction : std::uint8_t { read, write };

  explicit PngCodec(Direction wanted)
      : direction(wanted),
        guard(wanted == Direction::read ? "damaged PNG" : "PNG encoding failed"),
        png((wanted == Direction::read ? png_create_read_struct : png_create_write_struct)(
            PNG_LIBPNG_VER_STRING, &guard, on_png_error, on_png_warning)),
        info(png_create_info_struct(png)) {
    if (info == nullptr) throw std::bad_alloc();
    // The default refuses a side over a million; check_image_size bounds the area instead.
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  }
  ~PngCodec() {
    if (direction == Direction::read) {
      png_destroy_read_struct(&png, &info, nullptr);
    } else {
      png_destroy_write_struct(&png, &info);
    }
  }
  PngCodec(const PngCodec&) = delete;
  PngCodec& operator=(const PngCodec&) = delete;

  Direction direction;
  CodecGuard guard;
  png_structp png;
  png_infop info;
};

}  // namespace

ArrayFile decode_png(std::string_view bytes) {
  PngCodec codec(PngCodec::Direction::read);
  png_structp png = codec.png;
  png_infop info = codec.info;
  std::string_view rest = bytes;
  codec.guard.run([&] {
    png_set_read_fn(png, &rest, take_png_bytes);
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    // Skips every optional chunk but transparency: gamma, profiles and text are not applied.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_read_info(png, info);
  });

  const std::size_t width = png_get_image_width(png, info);
  const std::size_t height = png_get_image_height(png, info);
  check_image_size(width, height);
  // Deflate's best case is 258 bytes from two bits.
  constexpr std::size_t kBestDeflateRatio = 1032;
  if (png_get_rowbytes(png, info) * height / kBestDeflateRatio > bytes.size()) {
    throw InputError("damaged PNG: the file is truncated: {} cannot hold {}x{} pixels",
                     format_bytes(bytes.size()), width, height);
  }

  int passes = 1;
  codec.guard.run([&] {
    png_set_expand(png);
    passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
  });
  ArrayFile image = blank_image({width, height, png_get_channels(png, info)},
                                png_get_bit_depth(png, info) == 16 ? 65535 : 255);
  auto* const pixels = reinterpret_cast<png_bytep>(image.array.bytes.data());
  const std::size_t row_bytes = image.array.bytes.size() / height;
  codec.guard.run([&] {
    for (int pass = 0; pass < passes; ++pass) {
      for (std::size_t y = 0; y < height; ++y) png_read_row(png, pixels + y * row_bytes, nullptr);
    }
    png_read_end(png, nullptr);
  });
  convert_byte_order(image.array, std::endian::big);
  return image;
}

std::string encode_png(const ArrayFile& file) {
  const ImageShape shape = image_shape_of(file.array, "PNG");
  check_image_size(shape.width, shape.height);
  const bool deep = white_of(file) > 255;
  Array samples = quantise(file, deep ? 65535 : 255);
  convert_byte_order(samples, std::endian::big);
  const auto* const pixels = reinterpret_cast<png_const_bytep>(samples.bytes.data());
  const std::size_t row_bytes = samples.bytes.size() / shape.height;
  const int colour_type = (shape.channels > 2 ? PNG_COLOR_MASK_COLOR : 0) |
                          (shape.channels % 2 == 0 ? PNG_COLOR_MASK_ALPHA : 0);

  std::string bytes;
  PngCodec codec(PngCodec::Direction::write);
  codec.guard.run([&] {
    png_set_write_fn(codec.png, &bytes, append_png_bytes, [](png_structp /*png*/) {});
    png_set_IHDR(codec.png, codec.info, static_cast<png_uint_32>(shape.width),
                 static_cast<png_uint_32>(shape.height), deep ? 16 : 8, colour_type,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(codec.png, codec.info);
    for (std::size_t y = 0; y < shape.height; ++y) png_write_row(codec.png, pixels + y * row_bytes);
    png_write_end(codec.png, nullptr);
  });
  return bytes;
}

}  // namespace cltune::detail
