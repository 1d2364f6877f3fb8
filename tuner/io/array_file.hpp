#pragma once

#include <filesystem>

#include "tuner/support/array.hpp"

namespace cltune {

/// An array, and what is needed to write it back as the kind of file that it came from.
struct ArrayFile {
  Array array;
  bool is_image = false;
  /// Whether the last channel is opacity.
  bool has_alpha = false;
  /// An image's white: 255, 65535 or a PGM's maxval. 0 for other arrays.
  double full_scale = 0;
  /// Whether the last dimension is the real and imaginary parts of complex numbers.
  bool is_complex = false;
};

/// Reads PNG, JPEG, PGM, PPM or NPY, told apart by content. An image has the shape {height, width}
/// or {height, width, channels}, and holds its raw samples as u8 or u16.
///
/// Throws InputError, naming the file and the cause, if it is unreadable, truncated or corrupt.
[[nodiscard]] ArrayFile read_array_file(const std::filesystem::path& path);

/// Throws InputError for an unknown extension or a missing folder, before work is spent on a
/// result that could not be saved.
void check_output_path(const std::filesystem::path& path);

/// Writes the format that the extension names. NPY keeps the type and the values. Images round and
/// saturate to 0..full_scale (0 means 255), and rescale only if the format cannot hold that range.
///
/// Throws InputError if the format cannot hold the shape. A failure leaves any old file as it was.
void write_array_file(const std::filesystem::path& path, const ArrayFile& file);

}  // namespace cltune
