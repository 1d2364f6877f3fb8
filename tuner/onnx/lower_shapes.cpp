// Constants, and the operators that change only a shape.

#include <algorithm>

#include "tuner/onnx/layout.hpp"
#include "tuner/onnx/operators.hpp"
#include "tuner/support/error.hpp"

namespace cltune::importer {
namespace {

Results lower_constant(const Call& call) {
  const Node& node = call.node;
  if (node.has("value_int"))
    return {Operand::of(Integers{node.integer("value_int", 0)}).reshaped({})};
  if (node.has("value_ints")) return {Operand::of(node.get<Integers>("value_ints"))};
  if (node.has("value_float")) {
    return {Operand::scalar(node.get<float>("value_float"), ElementType::fp32)};
  }
  if (node.has("value_floats")) {
    const auto values = node.get<std::vector<float>>("value_floats");
    return {Operand::of({values.begin(), values.end()}, ElementType::fp32)};
  }
  return {Operand::of(node.get<Constant>("value"))};
}

Shape shape_input(const Call& call, std::size_t place) {
  Shape shape = call.builder.integers(call.constant(place));
  std::ignore = element_count(shape);
  return shape;
}

Results lower_constant_of_shape(const Call& call) {
  const Operand value = call.node.has("value")
                            ? Operand::of(call.node.get<Constant>("value")).reshaped({})
                            : Operand::scalar(0, ElementType::fp32);
  return {broadcast(call.builder, value, shape_input(call, 0))};
}

Results lower_expand(const Call& call) {
  const Operand input = call.input(0);
  return {broadcast(call.builder, input, common_shape(input.shape, shape_input(call, 1)))};
}

Results lower_shape(const Call& call) {
  const Shape& shape = call.lazy_input(0).shape;
  const std::int64_t rank = std::ssize(shape);
  const auto place = [&](const char* attribute, std::int64_t fallback) {
    const std::int64_t axis = call.node.integer(attribute, fallback);
    return std::clamp<std::int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
  };
  const std::int64_t start = place("start", 0);
  const std::int64_t end = std::max(start, place("end", rank));
  return {Operand::of(Integers(shape.begin() + start, shape.begin() + end))};
}

Results lower_identity(const Call& call) {
  return {call.lazy_input(0)};
}

Results lower_reshape(const Call& call) {
  const Operand input = call.input(0);
  Shape shape = call.builder.integers(call.constant(1));
  if (call.node.integer("allowzero", 0) == 0) {
    for (std::size_t axis = 0; axis < std::min(shape.size(), input.rank()); ++axis) {
      if (shape[axis] == 0) shape[axis] = input.shape[axis];
    }
  }
  if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = 1;
    const std::int64_t others = element_count(shape);
    *open = others != 0 && input.count() % others == 0 ? input.count() / others : -1;
    if (*open < 0) {
      throw InputError("{} cannot be reshaped to {}", shape_text(input.shape), shape_text(shape));
    }
  }
  return {input.reshaped(shape)};
}

Results lower_flatten(const Call& call) {
  const Operand input = call.input(0);
  const std::int64_t axis = call.node.integer("axis", 1);
  const std::size_t rank = input.rank();
  const std::size_t split = axis == std::ssize(input.shape) ? rank : resolve_axis(axis, rank);
  return {
      input.reshaped({product_of(input.shape, 0, split), product_of(input.shape, split, rank)})};
}

Results lower_squeeze(const Call& call) {
  const Operand input = call.input(0);
  const Integers axes = call.list("axes", 1).value_or(Integers());
  const std::vector<bool> marked = mark_axes(axes, input.rank());
  Shape shape;
  for (std::size_t axis = 0; axis < input.rank(); ++axis) {
    if (axes.empty() ? input.shape[axis] != 1 : !marked[axis]) shape.push_back(input.shape[axis]);
  }
  return {input.reshaped(shape)};
}

Results lower_unsqueeze(const Call& call) {
  const Operand input = call.input(0);
  const auto axes = call.list("axes", 1);
  if (!axes) throw InputError("it has no axes");
  Shape shape;
  auto side = input.shape.begin();
  for (const bool is_new : mark_axes(*axes, input.rank() + axes->size())) {
    shape.push_back(is_new ? 1 : *side++);
  }
  return {input.reshaped(shape)};
}

}  // namespace

std::vector<Operator> shape_operators() {
  return {
      {"Constant", lower_constant, 0, 0, "value value_float value_floats value_int value_ints"},
      {"ConstantOfShape", lower_constant_of_shape, 1, 1, "value", {0}},
      {"Expand", lower_expand, 2, 2, "", {1}},
      {"Shape", lower_shape, 1, 1, "end start"},
      {"Identity", lower_identity},
      {"Reshape", lower_reshape, 2, 2, "allowzero", {1}},
      {"Flatten", lower_flatten, 1, 1, "axis"},
      {"Squeeze", lower_squeeze, 1, 2, "axes", {1}},
      {"Unsqueeze", lower_unsqueeze, 1, 2, "axes", {1}},
  };
}

}  // namespace cltune::importer
