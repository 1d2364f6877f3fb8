#pragma once

#include <string>

#include "tuner/onnx/builder.hpp"

namespace cltune::importer {

/// How a convolution's or a pool's filter moves over an image. Each list has the slowest side
/// first.
struct Window {
  Shape size;
  Shape filter;
  Integers stride;
  Integers dilation;
  Integers before;
  Integers after;
  bool rounds_up = false;

  /// From the node's attributes. Throws InputError.
  [[nodiscard]] static Window of(const Node& node, const Shape& size, const Shape& filter);

  /// Throws InputError if the filter does not fit.
  [[nodiscard]] Shape output() const;
  /// The sides from `first` to before `end`, after as many sides of 1 as make `rank`.
  [[nodiscard]] Window part(std::size_t first, std::size_t end, std::size_t rank) const;
  /// filter, size, stride, dilation and padding.
  [[nodiscard]] Settings settings() const;
};

/// What is unsupported about the node's window; empty if nothing is.
[[nodiscard]] std::string window_objection(const Node& node);

}  // namespace cltune::importer
