#pragma once

#include <string>

#include "tuner/onnx/builder.hpp"

// Moves elements, but only where a view cannot stand for the move. All throw InputError.
namespace cltune::importer {

/// A tensor that holds just the operand's elements, in row-major order, as `type`.
[[nodiscard]] std::size_t stored(Builder& builder, const Operand& operand, ElementType type);
/// The same, and always a new one that a layer writes.
[[nodiscard]] std::size_t copied(Builder& builder, const Operand& operand, ElementType type);
/// The operand, stored in row-major order as `type`, which becomes its type.
[[nodiscard]] Operand converted(Builder& builder, const Operand& operand, ElementType type);

/// The operand with a stride for each side of its shape.
[[nodiscard]] Operand strided(Builder& builder, const Operand& operand);
[[nodiscard]] Operand permuted(Builder& builder, const Operand& operand, const Order& order);
/// Repeats it to fill `shape`.
[[nodiscard]] Operand broadcast(Builder& builder, const Operand& operand, const Shape& shape);
/// `count` places along the axis, `step` apart, which the caller has checked.
[[nodiscard]] Operand sliced(Builder& builder, const Operand& operand, std::size_t axis,
                             std::int64_t first, std::int64_t count, std::int64_t step = 1);

/// Writes out the padding of an operand, if it has any. `border` is one of rearrange's.
[[nodiscard]] Operand with_padding_written(Builder& builder, const Operand& operand,
                                           const std::string& border = "constant",
                                           const std::optional<Operand>& fill = std::nullopt);

/// Joins operands along an axis, in the order in which the first lies in memory.
[[nodiscard]] Operand joined(Builder& builder, std::vector<Operand> parts, std::size_t axis);

}  // namespace cltune::importer
