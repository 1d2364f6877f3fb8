#pragma once

#include <string>
#include <string_view>

#include "tuner/io/array_file.hpp"

// The codecs behind array_file.hpp. Their InputErrors give the cause; the caller adds the file.
namespace cltune::detail {

inline constexpr std::string_view kPngSignature = "\x89PNG\r\n\x1A\n";
inline constexpr std::string_view kJpegSignature = "\xFF\xD8\xFF";
inline constexpr std::string_view kNpySignature = "\x93NUMPY";

[[nodiscard]] ArrayFile decode_png(std::string_view bytes);
[[nodiscard]] ArrayFile decode_jpeg(std::string_view bytes);
[[nodiscard]] ArrayFile decode_pnm(std::string_view bytes);
[[nodiscard]] ArrayFile decode_npy(std::string_view bytes);

[[nodiscard]] std::string encode_png(const ArrayFile& file);
[[nodiscard]] std::string encode_jpeg(const ArrayFile& file);
[[nodiscard]] std::string encode_pgm(const ArrayFile& file);
[[nodiscard]] std::string encode_ppm(const ArrayFile& file);
[[nodiscard]] std::string encode_npy(const ArrayFile& file);

}  // namespace cltune::detail
