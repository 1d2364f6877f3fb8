// jpeglib.h needs FILE and size_t first, and jerror.h needs jpeglib.h's configuration.
#include <cstdio>

#include <jpeglib.h>

#include <jerror.h>

#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include "tuner/io/codec_guard.hpp"
#include "tuner/io/exif.hpp"
#include "tuner/io/formats.hpp"
#include "tuner/io/raster.hpp"
#include "tuner/support/text.hpp"

namespace cltune::detail {
namespace {

[[noreturn]] void on_jpeg_error(j_common_ptr state) {
  auto& guard = *static_cast<CodecGuard*>(state->client_data);
  if (state->err->msg_code == JWRN_JPEG_EOF) guard.fail("the file is truncated");
  std::array<char, JMSG_LENGTH_MAX> cause{};
  state->err->format_message(state, cause.data());
  guard.fail(cause.data());
}

// libjpeg only warns of lost data and fills the gap with grey, so most warnings must be errors.
void on_jpeg_message(j_common_ptr state, int level) {
  if (level >= 0) return;
  const int code = state->err->msg_code;
  const bool in_header = state->is_decompressor != FALSE &&
                         reinterpret_cast<j_decompress_ptr>(state)->input_scan_number == 0;
  const bool harmless = code == JWRN_JFIF_MAJOR || code == JWRN_ADOBE_XFORM ||
                        code == JWRN_NOT_SEQUENTIAL || (code == JWRN_EXTRANEOUS_DATA && in_header);
  if (!harmless) on_jpeg_error(state);
}

/// Owns libjpeg's state for one file.
template <typename State>
struct JpegCodec {
  explicit JpegCodec(const char* context) : guard(context) {
    state.err = jpeg_std_error(&errors);
    errors.error_exit = on_jpeg_error;
    errors.emit_message = on_jpeg_message;
    state.client_data = &guard;
  }
  ~JpegCodec() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&state)); }
  JpegCodec(const JpegCodec&) = delete;
  JpegCodec& operator=(const JpegCodec&) = delete;

  CodecGuard guard;
  jpeg_error_mgr errors{};
  State state{};
};

/// Collects the output. libjpeg's own memory destination cannot be freed safely after an error.
struct JpegSink : jpeg_destination_mgr {
  JpegSink() : jpeg_destination_mgr{} {
    init_destination = [](j_compress_ptr state) { grow(state); };
    empty_output_buffer = grow;
    term_destination = [](j_compress_ptr /*state*/) {};
  }

  static boolean grow(j_compress_ptr state) {
    auto& sink = *static_cast<JpegSink*>(state->dest);
    const std::size_t used = sink.bytes.size();
    try {
      sink.bytes.resize(2 * used + 4096);
    } catch (const std::bad_alloc&) {
      // Without the right to suspend, libjpeg reports this as an error.
      return FALSE;
    }
    sink.next_output_byte = reinterpret_cast<JOCTET*>(&sink.bytes[used]);
    sink.free_in_buffer = sink.bytes.size() - used;
    return TRUE;
  }

  std::string bytes;
};

unsigned jpeg_orientation(const jpeg_decompress_struct& state) {
  for (jpeg_saved_marker_ptr marker = state.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view segment(reinterpret_cast<const char*>(marker->data),
                                   marker->data_length);
    if (const auto orientation = exif_orientation(segment)) return *orientation;
  }
  return 1;
}

// Adobe's programs store 255 for no ink; files without their marker store 0.
ArrayFile rgb_from_cmyk(const Array& inks, bool inverted) {
  const auto light = [&](std::size_t index) {
    return inverted ? inks.get(index) : 255 - inks.get(index);
  };
  ArrayFile image = blank_image({inks.shape[1], inks.shape[0], 3}, 255);
  for (std::size_t pixel = 0; pixel < inks.shape[0] * inks.shape[1]; ++pixel) {
    for (std::size_t channel = 0; channel < 3; ++channel) {
      image.array.set(3 * pixel + channel, light(4 * pixel + channel) * light(4 * pixel + 3) / 255);
    }
  }
  return image;
}

}  // namespace

ArrayFile decode_jpeg(std::string_view bytes) {
  JpegCodec<jpeg_decompress_struct> codec("damaged or unsupported JPEG");
  jpeg_decompress_struct& state = codec.state;
  codec.guard.run([&] {
    jpeg_create_decompress(&state);
    jpeg_mem_src(&state, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_save_markers(&state, JPEG_APP0 + 1, 0xFFFF);
    jpeg_read_header(&state, TRUE);
  });
  const unsigned orientation = jpeg_orientation(state);
  const ImageShape shape{state.image_width, state.image_height,
                         static_cast<std::size_t>(state.num_components)};
  if (state.out_color_space == JCS_UNKNOWN) {
    throw InputError("a JPEG of {} channels is neither grey, colour nor CMYK", shape.channels);
  }
  check_image_size(shape.width, shape.height);
  // Huffman coding spends at least a bit on each 8x8 block. Arithmetic coding has no such floor,
  // so it gets an allowance.
  constexpr std::size_t kMostPixelsPerByte = 8 * 64;
  const std::size_t allowance = state.arith_code != FALSE ? 1 << 16 : 0;
  if (shape.width * shape.height / kMostPixelsPerByte > bytes.size() + allowance) {
    throw InputError("damaged JPEG: the file is truncated: {} cannot hold {}x{} pixels",
                     format_bytes(bytes.size()), shape.width, shape.height);
  }

  ArrayFile image = blank_image(shape, 255);
  auto* const pixels = reinterpret_cast<JSAMPLE*>(image.array.bytes.data());
  codec.guard.run([&] {
    jpeg_start_decompress(&state);
    while (state.output_scanline < state.output_height) {
      JSAMPROW row = pixels + state.output_scanline * shape.width * shape.channels;
      jpeg_read_scanlines(&state, &row, 1);
    }
    jpeg_finish_decompress(&state);
  });
  if (shape.channels == 4) image = rgb_from_cmyk(image.array, state.saw_Adobe_marker != FALSE);
  image.array = turned_upright(std::move(image.array), orientation);
  return image;
}

std::string encode_jpeg(const ArrayFile& file) {
  const ImageShape shape = image_shape_of(file.array, "JPEG");
  if (shape.channels % 2 == 0) {
    throw InputError("JPEG has no alpha, so it cannot hold {} channels; use .png or .npy",
                     shape.channels);
  }
  if (std::max(shape.width, shape.height) > JPEG_MAX_DIMENSION) {
    throw InputError("JPEG cannot hold {}x{} pixels: its longest side is {}; use .png or .npy",
                     shape.width, shape.height, JPEG_MAX_DIMENSION);
  }
  Array samples = quantise(file, 255);
  auto* const pixels = reinterpret_cast<JSAMPLE*>(samples.bytes.data());

  JpegSink sink;
  JpegCodec<jpeg_compress_struct> codec("JPEG encoding failed");
  jpeg_compress_struct& state = codec.state;
  codec.guard.run([&] {
    jpeg_create_compress(&state);
    state.dest = &sink;
    state.image_width = static_cast<JDIMENSION>(shape.width);
    state.image_height = static_cast<JDIMENSION>(shape.height);
    state.input_components = static_cast<int>(shape.channels);
    state.in_color_space = shape.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&state);
    // High quality and full-resolution colour, so that the codec adds no blur to the filter's.
    jpeg_set_quality(&state, 95, TRUE);
    state.comp_info[0].h_samp_factor = 1;
    state.comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(&state, TRUE);
    while (state.next_scanline < state.image_height) {
      JSAMPROW row = pixels + state.next_scanline * shape.width * shape.channels;
      jpeg_write_scanlines(&state, &row, 1);
    }
    jpeg_finish_compress(&state);
  });
  sink.bytes.resize(sink.bytes.size() - sink.free_in_buffer);
  return std::move(sink.bytes);
}

}  // namespace cltune::detail
