// Pools, and means over whole axes.

#include <algorithm>

#include "tuner/onnx/layout.hpp"
#include "tuner/onnx/operators.hpp"
#include "tuner/onnx/window.hpp"
#include "tuner/support/error.hpp"

namespace cltune::importer {
namespace {

/// The type in which a pool works. Even fp16 holds every 8-bit integer.
ElementType pooled_type(const Call& call, const Operand& input, const std::string& op) {
  if (op != "max" || size_of(input.type) > 1) call.require_floating(input);
  return call.builder.precision();
}

/// Takes the input's elements as images of the window's size with `channels` last.
Operand add_pooling(const Call& call, const std::string& op, const Operand& input,
                    const Window& window, std::int64_t channels) {
  const ElementType type = pooled_type(call, input, op);
  const std::size_t tensor = stored(call.builder, input, type);
  const std::int64_t batch = input.count() / element_count(window.size) / channels;
  Settings settings = window.settings();
  settings.insert({{"op", op},
                   {"batch", std::to_string(batch)},
                   {"channels", std::to_string(channels)},
                   {"ceil", window.rounds_up ? "true" : "false"},
                   {"precision", name_of(type)}});
  const Shape sides = window.output();
  Operand result = call.builder.add_step("pooling", std::move(settings), {{"input", tensor}},
                                         {batch, sides[0], sides[1], channels}, type);
  result.type = input.type;
  return result;
}

Operand add_pooling_indices(const Call& call, const Operand& input, const Window& window,
                            const Shape& shape) {
  const ElementType type = pooled_type(call, input, "max");
  const Window solid = window.part(0, window.size.size(), 3);
  Settings settings = solid.settings();
  settings["padding"] = extent_text(solid.before);
  settings.insert({{"planes", std::to_string(product_of(shape, 0, 2))},
                   {"windows", extent_text(solid.output())},
                   {"order", call.node.integer("storage_order", 0) == 0 ? "rows" : "columns"},
                   {"precision", name_of(type)}});
  return call.builder.add_step("pooling-indices", std::move(settings),
                               {{"input", stored(call.builder, input, type)}}, shape,
                               ElementType::i64);
}

void require_image(const Operand& input) {
  if (input.rank() < 3 || input.count() == 0) {
    throw InputError("its input, {}, is not a batch of images", shape_text(input.shape));
  }
}

Results pool(const Call& call, const std::string& op) {
  const Operand input = call.input(0);
  require_image(input);
  const Window window = Window::of(call.node, {input.shape.begin() + 2, input.shape.end()},
                                   call.node.get<Integers>("kernel_shape"));
  const std::size_t sides = window.size.size();
  const std::int64_t channels = input.shape[1];
  Shape shape = window.output();
  shape.insert(shape.begin(), {input.shape[0], channels});

  // What an adaptive pool becomes when the image already has the size.
  if (element_count(window.filter) == 1 && shape == input.shape && window.stride == window.filter &&
      !call.node.has_output(1)) {
    return {input};
  }

  const Order order = channels_last_order(input.rank());
  Operand result = add_pooling(call, op, permuted(call.builder, input, order),
                               window.part(sides == 3 ? 1 : 0, sides, 2), channels);
  if (sides == 3) {
    // Both a maximum and a mean are separable, so the depth takes a second pass.
    result = add_pooling(call, op, result, window.part(0, 1, 2), product_of(result.shape, 1, 4));
  }
  Results results{
      permuted(call.builder, result.reshaped(in_order(shape, order)), inverse_of(order))};
  if (call.node.has_output(1)) results.push_back(add_pooling_indices(call, input, window, shape));
  return results;
}

Results lower_max_pool(const Call& call) {
  return pool(call, "max");
}

Results lower_average_pool(const Call& call) {
  const bool counts_padding = call.node.integer("count_include_pad", 0) != 0;
  return pool(call, counts_padding ? "average_with_padding" : "average");
}

std::string pool_objection(const Node& node, const Graph& /*graph*/) {
  return window_objection(node);
}

/// Pools over the whole of the marked axes, which are left with a side of 1.
Operand pool_axes(const Call& call, const std::string& op, const Operand& input,
                  const std::vector<bool>& marked) {
  if (input.count() == 0) throw InputError("its input, {}, is empty", shape_text(input.shape));
  // The marked axes move together, to where the first of them lies in memory.
  Order order = strided(call.builder, input).view.memory_order();
  const auto is_pooled = [&](std::size_t axis) { return marked[axis] && input.shape[axis] > 1; };
  const auto first = std::ranges::find_if(order, is_pooled);
  if (first == order.end()) return input;
  const std::size_t end = std::stable_partition(first, order.end(), is_pooled) - order.begin();
  const std::size_t start = first - order.begin();

  Shape shape = in_order(input.shape, order);
  const Shape size{product_of(shape, start, end - 1), shape[end - 1]};
  const Window window{size, size, {1, 1}, {1, 1}, {0, 0}, {0, 0}};
  const Operand result = add_pooling(call, op, permuted(call.builder, input, order), window,
                                     product_of(shape, end, shape.size()));
  for (std::size_t axis = start; axis < end; ++axis) shape[axis] = 1;
  return permuted(call.builder, result.reshaped(shape), inverse_of(order));
}

Results lower_global_pool(const Call& call) {
  const Operand input = call.input(0);
  require_image(input);
  std::vector<bool> marked(input.rank());
  std::fill(marked.begin() + 2, marked.end(), true);
  return {pool_axes(call, call.node.op == "GlobalMaxPool" ? "max" : "average", input, marked)};
}

Results lower_reduce_mean(const Call& call) {
  const Operand input = call.input(0);
  const Integers axes = call.list("axes", 1).value_or(Integers());
  if (axes.empty() && call.node.integer("noop_with_empty_axes", 0) != 0) return {input};
  const std::vector<bool> marked =
      axes.empty() ? std::vector(input.rank(), true) : mark_axes(axes, input.rank());
  const Operand result = pool_axes(call, "average", input, marked);
  if (call.node.integer("keepdims", 1) != 0) return {result};
  Shape shape;
  for (std::size_t axis = 0; axis < input.rank(); ++axis) {
    if (!marked[axis]) shape.push_back(input.shape[axis]);
  }
  return {result.reshaped(shape)};
}

}  // namespace

std::vector<Operator> pooling_operators() {
  return {
      {"MaxPool",
       lower_max_pool,
       1,
       1,
       "auto_pad ceil_mode dilations kernel_shape pads storage_order strides",
       {},
       pool_objection,
       2},
      {"AveragePool",
       lower_average_pool,
       1,
       1,
       "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides",
       {},
       pool_objection},
      {"GlobalAveragePool", lower_global_pool},
      {"GlobalMaxPool", lower_global_pool},
      {"ReduceMean", lower_reduce_mean, 1, 2, "axes keepdims noop_with_empty_axes", {1}},
  };
}

}  // namespace cltune::importer
