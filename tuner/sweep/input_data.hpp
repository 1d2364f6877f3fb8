#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tuner/space/problem.hpp"
#include "tuner/support/array.hpp"

namespace cltune {

/// The user's contents for one of a problem's input buffers.
struct InputData {
  /// What to call it in messages: its file.
  std::string label;
  Array array;
  /// Whether the last dimension is of real and imaginary parts.
  bool is_complex = false;
  /// False for numbers that were written as text, whose type says nothing about the case.
  bool is_typed = true;
  bool is_image = false;
};

/// Each with its buffer's name, or with none if it goes to the next buffer that is free.
using NamedInputs = std::vector<std::pair<std::string, InputData>>;

/// How the user's array lies in a buffer.
struct InputLayout {
  /// Its place among the problem's.
  std::size_t buffer = 0;
  /// A last dimension that the buffer lacks, so that it takes one channel at a time.
  std::optional<std::size_t> channels;
  /// The array's dimensions that make the first of a buffer that folds them.
  std::optional<std::vector<std::size_t>> folded;
  /// The array is real, and the buffer complex.
  bool widens = false;
};

/// What the buffer takes of the data for one channel, in the data's own type.
[[nodiscard]] Array plane_of(const InputData& data, const InputLayout& layout, std::size_t channel);

/// The problem's input buffers, in order.
[[nodiscard]] std::vector<const BufferSpec*> inputs_of(const Problem& problem);

/// Whether the buffer always has a last dimension of lanes or channels, which `shape` leaves out.
[[nodiscard]] bool has_lanes(const BufferSpec& buffer);

}  // namespace cltune
