// Gemm, MatMul and Softmax.

#include <algorithm>

#include "tuner/onnx/arithmetic.hpp"
#include "tuner/onnx/operators.hpp"
#include "tuner/onnx/weighted_layer.hpp"
#include "tuner/support/error.hpp"

namespace cltune::importer {
namespace {

/// A flattened image lies channels last. Reordering the terms of each sum to match moves the
/// weights once, instead of the image in every run. Both matrices have a row for each sum.
void sum_in_memory_order(Builder& builder, Operand& input, Operand& weights) {
  const std::int64_t depth = input.shape[1];
  const View view = input.view.merged();
  std::size_t first = view.sides.size();
  while (first > 0 && product_of(view.sides, first, view.sides.size()) < depth) --first;
  if (product_of(view.sides, first, view.sides.size()) != depth) return;

  Order input_order = identity_order(first);
  Order weights_order{0};
  for (const std::size_t axis : view.memory_order()) {
    if (axis < first) continue;
    input_order.push_back(axis);
    weights_order.push_back(axis - first + 1);
  }
  Shape split{weights.shape[0]};
  for (std::size_t axis = first; axis < view.sides.size(); ++axis)
    split.push_back(view.sides[axis]);
  input.view = view.permuted(input_order);
  weights = permuted(builder, weights.reshaped(split), weights_order);
}

/// Both are matrices.
Operand multiply_matrices(const Call& call, Operand left, const Operand& right) {
  Builder& builder = call.builder;
  if (left.shape[1] != right.shape[0] || left.type != right.type || right.count() == 0) {
    throw InputError("{} of {} and {} of {} cannot be multiplied", shape_text(left.shape),
                     name_of(left.type), shape_text(right.shape), name_of(right.type));
  }
  call.require_floating(left);
  const Shape shape{left.shape[0], right.shape[1]};
  const std::int64_t depth = left.shape[1];
  Operand filters = permuted(builder, right, {1, 0});
  if (right.constant) {
    sum_in_memory_order(builder, left, filters);
    const Settings settings{{"batch", std::to_string(shape[0])},
                            {"size", "1x1"},
                            {"channels", std::to_string(depth)},
                            {"filters", std::to_string(shape[1])}};
    return add_weighted_layer(builder, "pointwise", settings, left, filters, shape);
  }
  const bool is_transposed = filters.view.strides[1] == 1;
  const Settings settings{{"size", shape_text({shape[0], shape[1], depth})},
                          {"transposed", is_transposed ? "true" : "false"}};
  return add_weighted_layer(builder, "gemm", settings, left, is_transposed ? filters : right,
                            shape);
}

Results lower_gemm(const Call& call) {
  Builder& builder = call.builder;
  const auto matrix = [&](std::size_t place, const char* transposes) {
    const Operand input = call.input(place);
    if (input.rank() < 2) throw InputError("{} is not a matrix", shape_text(input.shape));
    // The old model zoo passes unflattened images.
    const Operand flat = input.reshaped({input.shape[0], product_of(input.shape, 1, input.rank())});
    return call.node.integer(transposes, 0) != 0 ? permuted(builder, flat, {1, 0}) : flat;
  };
  const auto scaled = [&](const Operand& operand, const char* attribute) {
    const auto factor = call.node.get<float>(attribute, 1.0F);
    if (factor == 1) return operand;
    return compute(builder, "multiply", {operand, Operand::scalar(factor, operand.type)});
  };
  const Operand left = matrix(0, "transA");
  const Operand product = scaled(multiply_matrices(call, left, matrix(1, "transB")), "alpha");
  if (!call.node.has_input(2) || call.node.get<float>("beta", 1.0F) == 0) return {product};
  const Operand term = broadcast(builder, scaled(call.input(2), "beta"), product.shape);
  return {compute(builder, "add", {product, term})};
}

/// One product for each matrix of the stacks, which both have the sides `stack`.
Operand multiply_stacks(const Call& call, const Operand& left, const Operand& right,
                        const Shape& stack) {
  constexpr std::int64_t kMostProducts = 1024;
  const std::int64_t count = element_count(stack);
  if (count == 0 || count > kMostProducts) {
    throw InputError("it has {} pairs of matrices; 1 to {} are supported", count, kMostProducts);
  }
  const auto matrix = [&](const Operand& operand, std::int64_t place) {
    const Shape sides(operand.shape.end() - 2, operand.shape.end());
    Shape whole = stack;
    whole.insert(whole.end(), sides.begin(), sides.end());
    Operand part = broadcast(call.builder, operand, whole);
    for (std::size_t axis = stack.size(); axis-- > 0; place /= stack[axis]) {
      part = sliced(call.builder, part, axis, place % stack[axis], 1);
    }
    return part.reshaped(sides);
  };
  std::vector<Operand> products;
  products.reserve(count);
  for (std::int64_t place = 0; place < count; ++place) {
    products.push_back(multiply_matrices(call, matrix(left, place), matrix(right, place)));
  }
  return joined(call.builder, std::move(products), 0);
}

Results lower_matmul(const Call& call) {
  Operand left = call.input(0);
  Operand right = call.input(1);
  if (left.rank() == 0 || right.rank() == 0) throw InputError("it cannot multiply scalars");
  // A vector counts as a matrix, whose added side the result lacks.
  Shape sides;
  if (left.rank() > 1) sides.push_back(left.shape[left.rank() - 2]);
  if (right.rank() > 1) sides.push_back(right.shape.back());
  if (left.rank() == 1) left = left.reshaped({1, left.count()});
  if (right.rank() == 1) right = right.reshaped({right.count(), 1});
  const Shape stack = common_shape({left.shape.begin(), left.shape.end() - 2},
                                   {right.shape.begin(), right.shape.end() - 2});
  Shape shape = stack;
  shape.insert(shape.end(), sides.begin(), sides.end());
  if (product_of(right.shape, 0, right.rank() - 2) != 1) {
    return {multiply_stacks(call, left, right, stack).reshaped(shape)};
  }
  left = left.reshaped({product_of(left.shape, 0, left.rank() - 1), left.shape.back()});
  right = right.reshaped({right.shape.end() - 2, right.shape.end()});
  return {multiply_matrices(call, left, right).reshaped(shape)};
}

Results lower_softmax(const Call& call) {
  Builder& builder = call.builder;
  const Operand input = call.input(0);
  if (!is_floating(input.type)) call.require_floating(input);
  const bool is_old = call.opset < 13;
  std::size_t axis = resolve_axis(call.node.integer("axis", is_old ? 1 : -1), input.rank());
  if (input.count() == 0) return {input};
  Operand rows = input;
  // Before operator set 13, all the axes from that one on count as one.
  if (is_old) {
    rows = input.reshaped(
        {product_of(input.shape, 0, axis), product_of(input.shape, axis, input.rank())});
    axis = 1;
  }
  rows = strided(builder, rows);
  Order order = rows.view.memory_order();
  std::erase(order, axis);
  order.push_back(axis);
  rows = permuted(builder, rows, order);
  const ElementType type = builder.working_type(input.type);
  const std::int64_t columns = rows.shape.back();
  Operand result = builder.add_step(
      "softmax",
      {{"size", shape_text({columns, rows.count() / columns})}, {"precision", name_of(type)}},
      {{"input", stored(builder, rows, type)}}, rows.shape, type);
  result.type = input.type;
  return {permuted(builder, result, inverse_of(order)).reshaped(input.shape)};
}

}  // namespace

std::vector<Operator> matrix_operators() {
  return {
      {"Gemm", lower_gemm, 2, 3, "alpha beta broadcast transA transB"},
      {"MatMul", lower_matmul, 2, 2},
      {"Softmax", lower_softmax, 1, 1, "axis"},
  };
}

}  // namespace cltune::importer
