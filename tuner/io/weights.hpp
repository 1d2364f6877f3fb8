#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tuner/support/array.hpp"

namespace cltune {

struct Weights {
  /// An NPY file's as it is; any other is fp64, of shape {height, width}.
  Array array;
  bool is_npy = false;
  /// Whether the last dimension is of real and imaginary parts.
  bool is_complex = false;
};

/// Finite weights from an NPY file, a text file or a filter's name. An existing file wins over a
/// name. Throws InputError.
[[nodiscard]] Weights read_weights(const std::string& file_or_name);

/// Whether the text names a filter, such as "gaussian5", "box3x7" or "sobel-x", in any letter case.
[[nodiscard]] bool is_filter_name(std::string_view text);

/// One name of each kind, for help texts and error messages.
[[nodiscard]] std::vector<std::string> filter_name_examples();

}  // namespace cltune
