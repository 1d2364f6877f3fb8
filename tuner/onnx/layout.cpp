#include "tuner/onnx/layout.hpp"

#include <algorithm>
#include <cstring>

#include "tuner/support/error.hpp"

namespace cltune::importer {
namespace {

constexpr std::size_t kRearrangedAxes = 6;
constexpr std::size_t kJoinedAtOnce = 4;

std::string six_sides(Integers values, std::int64_t filler) {
  if (values.size() > kRearrangedAxes) {
    throw InputError("it rearranges {} dimensions at once; the most is {}", values.size(),
                     kRearrangedAxes);
  }
  values.insert(values.begin(), kRearrangedAxes - values.size(), filler);
  return extent_text(values);
}

/// `source` has a tensor, and a view of few enough axes.
Operand add_rearrange(Builder& builder, const Operand& source, ElementType type,
                      const std::string& border, Bindings bindings) {
  bindings["input"] = source.tensor;
  return builder.add_step("rearrange",
                          {{"size", six_sides(source.view.sides, 1)},
                           {"strides", six_sides(source.view.strides, 0)},
                           {"offset", std::to_string(source.view.offset)},
                           {"length", std::to_string(builder.tensor(source.tensor).count)},
                           {"before", six_sides(source.before, 0)},
                           {"after", six_sides(source.after, 0)},
                           {"border", border},
                           {"precision", name_of(builder.stored_type(source))},
                           {"result", name_of(type)}},
                          std::move(bindings), source.shape, type, !source.is_padded());
}

/// The batch, rows and columns of the matrices that a merged view transposes, if that is all it
/// does.
std::optional<Shape> transposed_matrices(View view, std::size_t count) {
  if (view.sides.size() == 2) {
    view.sides.insert(view.sides.begin(), 1);
    view.strides.insert(view.strides.begin(), 0);
  }
  if (view.sides.size() != 3) return std::nullopt;
  const View source = view.permuted({0, 2, 1});
  return source.is_whole(count) ? std::optional(source.sides) : std::nullopt;
}

/// The operand as a view of one of the network's tensors.
Operand on_device(Builder& builder, Operand operand, ElementType type) {
  if (!operand.constant) return operand;
  operand.tensor = stored(builder, operand, type);
  operand.constant = nullptr;
  operand.view = View::dense(operand.view.sides);
  return operand;
}

Operand join_constants(Builder& builder, const std::vector<Operand>& parts, std::size_t axis,
                       const Shape& shape) {
  const ElementType type = parts[0].type;
  builder.spend(element_count(shape), type);
  auto array = std::make_shared<Array>(Array::zeros(type, {shape.begin(), shape.end()}));
  const std::size_t rows = product_of(shape, 0, axis);
  std::size_t start = 0;
  for (const Operand& part : parts) {
    const Constant values = builder.values(part, type);
    const std::size_t width = values->bytes.size() / rows;
    for (std::size_t row = 0; row < rows; ++row) {
      std::memcpy(&array->bytes[row * (array->bytes.size() / rows) + start],
                  &values->bytes[row * width], width);
    }
    start += width;
  }
  return Operand::of(std::move(array));
}

Operand add_concat(Builder& builder, const std::vector<Operand>& parts, std::size_t axis) {
  const ElementType type = builder.working_type(parts[0].type);
  const std::vector<std::string> buffers{"first", "second", "third", "fourth"};
  Shape shape = parts[0].shape;
  shape[axis] = 0;
  Shape widths(kJoinedAtOnce);
  Bindings bindings;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    bindings[buffers[i]] = stored(builder, parts[i], type);
    widths[i] = product_of(parts[i].shape, axis, shape.size());
    shape[axis] += parts[i].shape[axis];
  }
  Operand result = builder.add_step("concat",
                                    {{"rows", std::to_string(product_of(shape, 0, axis))},
                                     {"widths", shape_text(widths)},
                                     {"precision", name_of(type)}},
                                    std::move(bindings), shape, type);
  result.type = parts[0].type;
  return result;
}

Shape joined_shape(const std::vector<Operand>& parts, std::size_t axis) {
  Shape shape = parts[0].shape;
  shape[axis] = 0;
  for (const Operand& part : parts) {
    if (part.rank() == shape.size()) shape[axis] += part.shape[axis];
    Shape others = part.shape;
    if (part.rank() == shape.size()) others[axis] = shape[axis];
    if (others != shape || part.type != parts[0].type) {
      throw InputError("{} of {} and {} of {} cannot be joined along axis {}",
                       shape_text(parts[0].shape), name_of(parts[0].type), shape_text(part.shape),
                       name_of(part.type), axis);
    }
  }
  return shape;
}

}  // namespace

std::size_t copied(Builder& builder, const Operand& operand, ElementType type) {
  Operand source = on_device(builder, operand, type);
  source.view = source.view.merged();
  if (const auto sides = transposed_matrices(source.view, builder.tensor(source.tensor).count)) {
    const Settings settings{{"batch", std::to_string((*sides)[0])},
                            {"size", extent_text({(*sides)[1], (*sides)[2]})},
                            {"precision", name_of(builder.stored_type(source))},
                            {"result", name_of(type)}};
    return builder
        .add_step("transpose", settings, {{"input", source.tensor}}, source.shape, type, true)
        .tensor;
  }
  return add_rearrange(builder, source, type, "none", {}).tensor;
}

std::size_t stored(Builder& builder, const Operand& operand, ElementType type) {
  if (operand.count() == 0) throw InputError("an input, {}, is empty", shape_text(operand.shape));
  if (operand.constant) return builder.add_constant(builder.stored_values(operand, type));
  const Tensor& tensor = builder.tensor(operand.tensor);
  if (tensor.type == type && operand.view.is_whole(tensor.count)) return operand.tensor;
  const View view = operand.view.merged();
  const std::string key = fmt::format("{} {} {} {} {}", operand.tensor, shape_text(view.sides),
                                      shape_text(view.strides), view.offset, name_of(type));
  if (!builder.copies().contains(key)) builder.copies()[key] = copied(builder, operand, type);
  return builder.copies()[key];
}

Operand converted(Builder& builder, const Operand& operand, ElementType type) {
  if (operand.constant) return Operand::of(builder.values(operand, type)).reshaped(operand.shape);
  return {type, operand.shape, View::dense(operand.shape), nullptr, stored(builder, operand, type)};
}

Operand strided(Builder& builder, const Operand& operand) {
  if (operand.is_padded() || operand.view.sides == operand.shape) return operand;
  Operand result = converted(builder, operand, builder.stored_type(operand));
  result.type = operand.type;
  return result;
}

Operand permuted(Builder& builder, const Operand& operand, const Order& order) {
  if (std::ranges::is_sorted(order)) return operand;
  Operand result = strided(builder, operand);
  result.shape = in_order(result.shape, order);
  result.view = result.view.permuted(order);
  if (result.is_padded()) {
    result.before = in_order(result.before, order);
    result.after = in_order(result.after, order);
  }
  return result;
}

Operand broadcast(Builder& builder, const Operand& operand, const Shape& shape) {
  if (common_shape(operand.shape, shape) != shape) {
    throw InputError("{} cannot be broadcast to {}", shape_text(operand.shape), shape_text(shape));
  }
  if (element_count(shape) == 0) return Operand::empty(shape, operand.type);
  Shape lifted = operand.shape;
  lifted.insert(lifted.begin(), shape.size() - lifted.size(), 1);
  Operand result = strided(builder, operand.reshaped(lifted));
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (lifted[axis] == shape[axis]) continue;
    result.view.strides[axis] = 0;
    result.is_exclusive = false;
  }
  result.shape = result.view.sides = shape;
  return result;
}

Operand sliced(Builder& builder, const Operand& operand, std::size_t axis, std::int64_t first,
               std::int64_t count, std::int64_t step) {
  Operand result = strided(builder, operand);
  result.shape[axis] = result.view.sides[axis] = count;
  if (result.count() == 0) return Operand::empty(result.shape, result.type);
  result.view.offset += first * result.view.strides[axis];
  if (count > 1) result.view.strides[axis] *= step;
  result.is_exclusive = false;
  return result;
}

Operand with_padding_written(Builder& builder, const Operand& operand, const std::string& border,
                             const std::optional<Operand>& fill) {
  if (!operand.is_padded()) return operand;
  const ElementType type = builder.working_type(operand.type);
  const Order order = operand.view.memory_order();
  const Operand source = permuted(builder, on_device(builder, operand, type), order);
  Bindings bindings;
  if (border == "constant") {
    bindings["fill"] = stored(builder, fill.value_or(Operand::scalar(0, type)), type);
  }
  Operand result = add_rearrange(builder, source, type, border, std::move(bindings));
  result.type = operand.type;
  return permuted(builder, result, inverse_of(order));
}

Operand joined(Builder& builder, std::vector<Operand> parts, std::size_t axis) {
  const Shape shape = joined_shape(parts, axis);
  if (element_count(shape) == 0) return Operand::empty(shape, parts[0].type);
  std::erase_if(parts, [](const Operand& part) { return part.count() == 0; });
  if (parts.size() == 1) return parts[0];
  const auto computed = std::ranges::find(parts, nullptr, &Operand::constant);
  if (computed == parts.end()) return join_constants(builder, parts, axis, shape);

  const Order order = strided(builder, *computed).view.memory_order();
  const Order inverse = inverse_of(order);
  for (Operand& part : parts) part = permuted(builder, part, order);
  while (parts.size() > 1) {
    std::vector<Operand> fewer;
    for (auto next = parts.begin(); next != parts.end();) {
      const auto end = next + std::min<std::ptrdiff_t>(kJoinedAtOnce, parts.end() - next);
      fewer.push_back(end - next == 1 ? *next : add_concat(builder, {next, end}, inverse[axis]));
      next = end;
    }
    parts = std::move(fewer);
  }
  return permuted(builder, parts[0], inverse);
}

}  // namespace cltune::importer
