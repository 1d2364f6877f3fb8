#pragma once

#include <cstddef>

#include "tuner/onnx/graph.hpp"

namespace cltune::importer {

/// One of the graph's tensors, as a view of a constant or of a network's tensor. Reshaping,
/// transposing, slicing, padding with zeros and casting only change the view, and elements move
/// when a layer needs them in another order.
struct Operand {
  /// The graph's, which may differ from what is stored.
  ElementType type = ElementType::fp32;
  Shape shape;
  /// Its elements in row-major order. After a reshape, its sides may not be `shape`.
  View view;
  /// If this is null, the elements are those of `tensor`.
  Constant constant;
  std::size_t tensor = 0;
  /// Zeros around each side of the view, which `shape` counts. Both are empty if there are none.
  Integers before;
  Integers after;
  /// Nothing else will read the tensor, and the view has each element once, so the layer that
  /// writes it may be changed to do more.
  bool is_exclusive = false;

  [[nodiscard]] static Operand of(Constant array);
  [[nodiscard]] static Operand of(const std::vector<double>& values, ElementType type);
  [[nodiscard]] static Operand of(const Integers& values);
  [[nodiscard]] static Operand scalar(double value, ElementType type);
  /// The shape must have a side of 0.
  [[nodiscard]] static Operand empty(const Shape& shape, ElementType type);

  [[nodiscard]] std::size_t rank() const { return shape.size(); }
  [[nodiscard]] std::int64_t count() const { return element_count(shape); }
  [[nodiscard]] bool is_padded() const { return !before.empty(); }

  /// Throws InputError if the count differs.
  [[nodiscard]] Operand reshaped(const Shape& wanted) const;
};

}  // namespace cltune::importer
