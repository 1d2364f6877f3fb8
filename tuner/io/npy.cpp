#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

#include "tuner/io/formats.hpp"
#include "tuner/io/raster.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

// An NPY file is a signature, a version, a header's length, the header (a Python dictionary of
// descr, fortran_order and shape) and the elements.
namespace cltune::detail {
namespace {

using NpyType = std::pair<std::string_view, ElementType>;

// Booleans and complex numbers come last, so that u8 is written as u1 and fp32 as f4.
constexpr std::array<NpyType, 14> kNpyTypes{{{"i1", ElementType::i8},
                                             {"u1", ElementType::u8},
                                             {"i2", ElementType::i16},
                                             {"u2", ElementType::u16},
                                             {"i4", ElementType::i32},
                                             {"u4", ElementType::u32},
                                             {"i8", ElementType::i64},
                                             {"u8", ElementType::u64},
                                             {"f2", ElementType::fp16},
                                             {"f4", ElementType::fp32},
                                             {"f8", ElementType::fp64},
                                             {"b1", ElementType::u8},
                                             {"c8", ElementType::fp32},
                                             {"c16", ElementType::fp64}}};

std::string_view take_npy_bytes(std::string_view& rest, std::size_t count) {
  if (count > rest.size()) throw InputError("damaged NPY: the file is truncated");
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

std::string_view take_npy_header(std::string_view& rest) {
  take_npy_bytes(rest, kNpySignature.size());
  const unsigned version = static_cast<unsigned char>(take_npy_bytes(rest, 2)[0]);
  if (version < 1 || version > 3) throw InputError("NPY version {} is not 1, 2 or 3", version);
  const std::string_view digits = take_npy_bytes(rest, version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    length |= std::size_t{static_cast<unsigned char>(digits[i])} << (8 * i);
  }
  return take_npy_bytes(rest, length);
}

[[noreturn]] void fail_npy_entry(std::string_view key) {
  throw InputError("damaged NPY: the header has no valid \"{}\"", key);
}

// The header from the key's value onwards.
std::string_view npy_entry(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) fail_npy_entry(key);
  return trim(header.substr(colon + 1));
}

std::string_view npy_type_code(std::string_view header) {
  const std::string_view value = npy_entry(header, "descr");
  if (value.starts_with('[')) {
    throw InputError("the NPY holds records; save one field as an array of numbers");
  }
  const std::size_t end = value.find_first_of("'\"", 1);
  if (end == std::string_view::npos || end < 2) fail_npy_entry("descr");
  return value.substr(1, end - 1);
}

ElementType npy_element_type(std::string_view code) {
  const std::string_view plain = code.substr(code.find_first_of("<>|=") == 0 ? 1 : 0);
  const auto* const found = std::ranges::find(kNpyTypes, plain, &NpyType::first);
  if (found == kNpyTypes.end()) {
    throw InputError(
        "the NPY type \"{}\" is not bool, an integer, a float of 16 to 64 bits, complex64 or "
        "complex128; convert it with astype",
        code.substr(0, 20));
  }
  return found->second;
}

std::vector<std::size_t> npy_shape(std::string_view header) {
  const std::string_view value = npy_entry(header, "shape");
  const std::size_t end = value.find(')');
  if (!value.starts_with('(') || end == std::string_view::npos) fail_npy_entry("shape");
  std::vector<std::string> pieces = split(value.substr(1, end - 1), ',');
  if (pieces.back().empty()) pieces.pop_back();
  std::vector<std::size_t> shape;
  for (std::string& piece : pieces) {
    // Python 2 marked long integers.
    if (piece.ends_with('L')) piece.pop_back();
    const std::int64_t side = parse_integer(piece).value_or(-1);
    if (!std::in_range<std::size_t>(side)) fail_npy_entry("shape");
    shape.push_back(static_cast<std::size_t>(side));
  }
  return shape;
}

bool npy_is_column_major(std::string_view header) {
  const std::string_view value = npy_entry(header, "fortran_order");
  if (!value.starts_with("True") && !value.starts_with("False")) fail_npy_entry("fortran_order");
  return value.starts_with("True");
}

void check_npy_length(const Array& array, std::size_t length) {
  // Dividing cannot overflow, as multiplying an absurd shape would.
  std::size_t needed = std::ranges::count(array.shape, 0) > 0 ? 0 : size_of(array.type);
  for (const std::size_t side : array.shape) {
    if (needed == 0) break;
    if (side > length / needed) {
      throw InputError("damaged NPY: the file is truncated: {} cannot hold {} of shape ({})",
                       format_bytes(length), name_of(array.type),
                       fmt::format("{}", fmt::join(array.shape, ", ")));
    }
    needed *= side;
  }
  if (needed > length) throw InputError("damaged NPY: the file is truncated");
  if (needed < length) {
    throw InputError("damaged NPY: the array is followed by {}; save one array a file",
                     format_bytes(length - needed));
  }
}

void copy_from_column_major(std::string_view elements, bool is_complex, Array& array) {
  const std::size_t size = size_of(array.type) * (is_complex ? 2 : 1);
  const auto sides = std::span(array.shape).first(array.shape.size() - (is_complex ? 1 : 0));
  for (std::size_t from = 0; from < elements.size() / size; ++from) {
    std::size_t to = 0;
    std::size_t rest = from;
    for (const std::size_t side : sides) {
      to = to * side + rest % side;
      rest /= side;
    }
    std::memcpy(&array.bytes[to * size], &elements[from * size], size);
  }
}

}  // namespace

ArrayFile decode_npy(std::string_view bytes) {
  const std::string_view header = take_npy_header(bytes);
  const std::string_view code = npy_type_code(header);
  Array array{npy_element_type(code), npy_shape(header), {}};
  const bool is_complex = code.find('c') != std::string_view::npos;
  if (is_complex) array.shape.push_back(2);
  check_npy_length(array, bytes.size());
  array.bytes.resize(bytes.size());
  if (npy_is_column_major(header)) {
    copy_from_column_major(bytes, is_complex, array);
  } else if (!bytes.empty()) {
    std::memcpy(array.bytes.data(), bytes.data(), bytes.size());
  }
  if (code.starts_with('<')) convert_byte_order(array, std::endian::little);
  if (code.starts_with('>')) convert_byte_order(array, std::endian::big);
  if (code.ends_with("b1")) {
    for (std::byte& flag : array.bytes) flag = std::min(flag, std::byte{1});
  }
  return {.array = std::move(array), .is_complex = is_complex};
}

std::string encode_npy(const ArrayFile& file) {
  const Array& array = file.array;
  if (file.is_complex && array.type != ElementType::fp32 && array.type != ElementType::fp64) {
    // NumPy has no other complex types.
    const ElementType wide = size_of(array.type) <= 2 ? ElementType::fp32 : ElementType::fp64;
    return encode_npy({.array = array.converted_to(wide), .is_complex = true});
  }
  const auto shape = std::span(array.shape).first(array.shape.size() - (file.is_complex ? 1 : 0));
  const std::string_view code =
      !file.is_complex ? std::ranges::find(kNpyTypes, array.type, &NpyType::second)->first
      : array.type == ElementType::fp32 ? "c8"
                                        : "c16";
  const char host_order = std::endian::native == std::endian::little ? '<' : '>';
  std::string header = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   size_of(array.type) == 1 ? '|' : host_order, code,
                                   fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  // The elements start at a multiple of 64 bytes, after the version, the length and a newline.
  header.append(63 - (kNpySignature.size() + 4 + header.size()) % 64, ' ');
  header += '\n';

  std::string bytes(kNpySignature);
  bytes += {1, 0, static_cast<char>(header.size() & 0xFF), static_cast<char>(header.size() >> 8)};
  bytes += header;
  bytes += bytes_of(array);
  return bytes;
}

}  // namespace cltune::detail
