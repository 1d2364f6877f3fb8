#include "tuner/onnx/view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "tuner/support/error.hpp"

namespace cltune::importer {

std::string shape_text(const Shape& shape) {
  return shape.empty() ? "a scalar" : fmt::format("{}", fmt::join(shape, "x"));
}

std::int64_t element_count(const Shape& shape) {
  constexpr std::size_t kMostAxes = 32;
  constexpr std::int64_t kMostElements = std::numeric_limits<std::int32_t>::max();
  if (shape.size() > kMostAxes) {
    throw InputError("a tensor has {} dimensions; the most is {}", shape.size(), kMostAxes);
  }
  // Empty sides count as 1 here, so that the product of any of the sides is safe.
  std::int64_t bound = 1;
  for (const std::int64_t side : shape) {
    if (side < 0) throw InputError("the shape {} has a negative side", shape_text(shape));
    if (side > kMostElements / bound) {
      throw InputError("the shape {} is too large; a tensor has fewer than 2^31 elements",
                       shape_text(shape));
    }
    bound *= std::max<std::int64_t>(side, 1);
  }
  return product_of(shape, 0, shape.size());
}

std::int64_t product_of(const Shape& shape, std::size_t first, std::size_t end) {
  std::int64_t product = 1;
  for (std::size_t axis = first; axis < end; ++axis) product *= shape[axis];
  return product;
}

Shape common_shape(const Shape& one, const Shape& other) {
  Shape common = one.size() > other.size() ? one : other;
  const Shape& shorter = one.size() > other.size() ? other : one;
  for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
    std::int64_t& side = common[common.size() - shorter.size() + axis];
    if (side == 1) side = shorter[axis];
    if (shorter[axis] != 1 && shorter[axis] != side) {
      throw InputError("{} and {} cannot be broadcast", shape_text(one), shape_text(other));
    }
  }
  std::ignore = element_count(common);
  return common;
}

std::size_t resolve_axis(std::int64_t axis, std::size_t rank) {
  const auto count = static_cast<std::int64_t>(rank);
  if (axis < -count || axis >= count) {
    throw InputError("there is no axis {} in {} dimensions", axis, rank);
  }
  return axis < 0 ? axis + count : axis;
}

std::vector<bool> mark_axes(const Integers& axes, std::size_t rank) {
  std::vector<bool> marked(rank);
  for (const std::int64_t axis : axes) {
    const std::size_t place = resolve_axis(axis, rank);
    if (marked[place]) throw InputError("axis {} is listed twice", axis);
    marked[place] = true;
  }
  return marked;
}

Order identity_order(std::size_t rank) {
  Order order(rank);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

Order inverse_of(const Order& order) {
  Order inverse(order.size());
  for (std::size_t axis = 0; axis < order.size(); ++axis) inverse[order[axis]] = axis;
  return inverse;
}

Order channels_last_order(std::size_t rank) {
  Order order = identity_order(rank);
  std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return order;
}

Integers in_order(const Integers& values, const Order& order) {
  Integers result;
  result.reserve(order.size());
  for (const std::size_t axis : order) result.push_back(values[axis]);
  return result;
}

View View::dense(const Shape& shape) {
  View view{shape, Integers(shape.size())};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    view.strides[axis] = product_of(shape, axis + 1, shape.size());
  }
  return view;
}

View View::merged() const {
  View view{{}, {}, offset};
  for (std::size_t axis = 0; axis < sides.size(); ++axis) {
    if (sides[axis] == 1) continue;
    if (!view.sides.empty() && view.strides.back() == strides[axis] * sides[axis]) {
      view.sides.back() *= sides[axis];
      view.strides.back() = strides[axis];
    } else {
      view.sides.push_back(sides[axis]);
      view.strides.push_back(strides[axis]);
    }
  }
  return view.sides.empty() ? View{{1}, {1}, offset} : view;
}

bool View::is_whole(std::size_t count) const {
  const View view = merged();
  return offset == 0 && view.strides == Integers{1} &&
         view.sides[0] == static_cast<std::int64_t>(count);
}

std::optional<View> View::reshaped(const Shape& shape) const {
  if (shape == sides) return *this;
  if (element_count(shape) == 0) return dense(shape);
  const View runs = merged();
  View view{shape, Integers(shape.size()), offset};
  std::size_t run = runs.sides.size();
  std::int64_t left = 1;
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (left == 1 && shape[axis] > 1) {
      left = runs.sides[--run];
      stride = runs.strides[run];
    }
    if (left % shape[axis] != 0) return std::nullopt;
    view.strides[axis] = stride;
    stride *= shape[axis];
    left /= shape[axis];
  }
  return view;
}

View View::permuted(const Order& order) const {
  return {in_order(sides, order), in_order(strides, order), offset};
}

Order View::memory_order() const {
  Order order = identity_order(sides.size());
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t axis) { return std::abs(strides[axis]); });
  return order;
}

}  // namespace cltune::importer
