#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cltune::importer {

using Integers = std::vector<std::int64_t>;
/// The slowest side first.
using Shape = Integers;
/// Axes, each once: which old axis each new one is.
using Order = std::vector<std::size_t>;

/// "2x3x4", or "a scalar".
[[nodiscard]] std::string shape_text(const Shape& shape);
/// Throws InputError if a side is negative, or no buffer could hold the tensor.
[[nodiscard]] std::int64_t element_count(const Shape& shape);
/// The product of the sides from `first` to before `end`.
[[nodiscard]] std::int64_t product_of(const Shape& shape, std::size_t first, std::size_t end);
/// NumPy's rule. Throws InputError.
[[nodiscard]] Shape common_shape(const Shape& one, const Shape& other);
/// An axis that may count from the end. Throws InputError.
[[nodiscard]] std::size_t resolve_axis(std::int64_t axis, std::size_t rank);
/// Which axes are listed. Throws InputError if one is listed twice.
[[nodiscard]] std::vector<bool> mark_axes(const Integers& axes, std::size_t rank);

[[nodiscard]] Order identity_order(std::size_t rank);
[[nodiscard]] Order inverse_of(const Order& order);
/// NCHW to NHWC, for any rank from 2.
[[nodiscard]] Order channels_last_order(std::size_t rank);
[[nodiscard]] Integers in_order(const Integers& values, const Order& order);

/// Where a tensor's elements lie in a flat buffer.
struct View {
  Shape sides;
  Integers strides;
  std::int64_t offset = 0;

  [[nodiscard]] static View dense(const Shape& shape);

  /// The same elements in the same order, with as few axes as possible, and at least one.
  [[nodiscard]] View merged() const;
  /// Whether it is a whole buffer of `count` elements, in order.
  [[nodiscard]] bool is_whole(std::size_t count) const;
  /// Empty if no strides can express it.
  [[nodiscard]] std::optional<View> reshaped(const Shape& shape) const;
  [[nodiscard]] View permuted(const Order& order) const;
  /// The axes, from the slowest in memory to the fastest.
  [[nodiscard]] Order memory_order() const;
};

}  // namespace cltune::importer
