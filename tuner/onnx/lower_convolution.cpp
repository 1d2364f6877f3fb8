// Conv and BatchNormalization.

#include <algorithm>
#include <cmath>

#include "tuner/onnx/arithmetic.hpp"
#include "tuner/onnx/fusion.hpp"
#include "tuner/onnx/operators.hpp"
#include "tuner/onnx/weighted_layer.hpp"
#include "tuner/onnx/window.hpp"
#include "tuner/support/error.hpp"

namespace cltune::importer {
namespace {

/// Moves zeros around the image's sides into the window, or else writes them out.
Operand without_padding(Builder& builder, Operand image, Window& window) {
  if (!image.is_padded()) return image;
  if (image.shape[0] != image.view.sides[0] || image.shape[1] != image.view.sides[1]) {
    return with_padding_written(builder, image);
  }
  for (std::size_t side = 0; side < window.size.size(); ++side) {
    window.size[side] = image.view.sides[side + 2];
    window.before[side] += image.before[side + 2];
    window.after[side] += image.after[side + 2];
  }
  image.shape = image.view.sides;
  image.before.clear();
  image.after.clear();
  return image;
}

/// `image` is channels last, as the result is, and the window has two sides.
Operand convolve(Builder& builder, const Operand& image, const Operand& weights,
                 const Window& window, std::int64_t groups, const Shape& shape) {
  const std::int64_t channels = image.shape.back();
  const std::int64_t filters = shape.back();
  Settings settings = window.settings();
  settings.insert({{"batch", std::to_string(product_of(image.shape, 0, image.rank() - 1) /
                                            element_count(window.size))},
                   {"channels", std::to_string(channels)},
                   {"filters", std::to_string(filters)},
                   {"groups", std::to_string(groups)}});
  const Integers ones{1, 1};
  const Integers zeros{0, 0};
  const bool is_pointwise = groups == 1 && window.filter == ones && window.stride == ones &&
                            window.before == zeros && window.after == zeros;
  const bool is_depthwise = groups > 1 && groups == channels && groups == filters;
  const char* problem = is_pointwise ? "pointwise" : is_depthwise ? "depthwise" : "convolution";
  return add_weighted_layer(builder, problem, std::move(settings), image, weights, shape);
}

/// A 3-D convolution is the sum of a 2-D one for each of the filter's planes.
Operand convolve_volume(Builder& builder, Operand volume, const Operand& weights,
                        const Window& window, std::int64_t groups, const Shape& shape) {
  if (window.before[0] + window.after[0] > 0) {
    volume = strided(builder, volume);
    volume.before = {0, window.before[0], 0, 0, 0};
    volume.after = {0, window.after[0], 0, 0, 0};
    volume.shape[1] += window.before[0] + window.after[0];
    volume = with_padding_written(builder, volume);
  }
  Operand sum;
  for (std::int64_t plane = 0; plane < window.filter[0]; ++plane) {
    const Operand images =
        sliced(builder, volume, 1, plane * window.dilation[0], shape[1], window.stride[0]);
    const Operand term = convolve(builder, images, sliced(builder, weights, 2, plane, 1),
                                  window.part(1, 3, 2), groups, shape);
    sum = plane == 0 ? term : compute(builder, "add", {sum, term});
  }
  return sum;
}

/// A list with a value for each channel, shaped to broadcast against a tensor of that rank.
Operand along_channels(const Operand& list, std::size_t rank) {
  Shape shape(std::max<std::size_t>(rank, 2) - 1, 1);
  shape[0] = list.count();
  return list.reshaped(shape);
}

Operand channel_list(const Call& call, std::size_t place, std::int64_t channels) {
  Operand list = call.constant(place);
  if (list.count() != channels) {
    throw InputError("\"{}\" is {}, but there are {} channels", call.node.inputs[place],
                     shape_text(list.shape), channels);
  }
  return list;
}

Results lower_conv(const Call& call) {
  Builder& builder = call.builder;
  const Operand& input = call.lazy_input(0);
  const Operand weights = call.constant(1);
  call.require_floating(input);
  call.require_floating(weights);
  const std::size_t rank = input.rank();
  const std::int64_t groups = call.node.integer("group", 1);
  if (rank < 3 || weights.rank() != rank || weights.count() == 0 || input.count() == 0 ||
      groups < 1 || weights.shape[0] % groups != 0 || weights.shape[1] * groups != input.shape[1]) {
    throw InputError("weights of {} in {} do not suit an input of {}", shape_text(weights.shape),
                     groups == 1 ? "1 group" : fmt::format("{} groups", groups),
                     shape_text(input.shape));
  }
  if (rank > 5) throw InputError("{}-D filters are not supported", rank - 2);
  const Shape filter(weights.shape.begin() + 2, weights.shape.end());
  if (call.node.get<Integers>("kernel_shape", filter) != filter) {
    throw InputError("kernel_shape differs from the weights, {}", shape_text(weights.shape));
  }
  Window window = Window::of(call.node, {input.shape.begin() + 2, input.shape.end()}, filter);
  const Order order = channels_last_order(rank);
  const Operand image = permuted(builder, without_padding(builder, input, window), order);
  Shape shape = window.output();
  shape.insert(shape.begin(), input.shape[0]);
  shape.push_back(weights.shape[0]);

  Operand result =
      rank == 5 ? convolve_volume(builder, image, weights, window, groups, shape)
                : convolve(builder, image, weights, window.part(0, rank - 2, 2), groups, shape);
  if (call.node.has_input(2)) {
    const Operand bias = channel_list(call, 2, shape.back()).reshaped({shape.back()});
    result = compute(builder, "add", {result, bias});
  }
  return {permuted(builder, result, inverse_of(order))};
}

std::string conv_objection(const Node& node, const Graph& graph) {
  const auto weights = graph.initializers.find(node.has_input(1) ? node.inputs[1] : "");
  if (weights != graph.initializers.end() && weights->second->shape.size() > 5) {
    return fmt::format("{}-D filters are not supported", weights->second->shape.size() - 2);
  }
  return window_objection(node);
}

Results lower_batch_norm(const Call& call) {
  Builder& builder = call.builder;
  const Operand input = call.input(0);
  if (!is_floating(input.type)) call.require_floating(input);
  const std::int64_t channels = input.rank() > 1 ? input.shape[1] : 1;
  std::vector<double> scale = builder.reals(channel_list(call, 1, channels));
  std::vector<double> shift = builder.reals(channel_list(call, 2, channels));
  const std::vector<double> mean = builder.reals(channel_list(call, 3, channels));
  const std::vector<double> variance = builder.reals(channel_list(call, 4, channels));
  const double epsilon = call.node.get<float>("epsilon", 1e-5F);
  for (std::size_t channel = 0; channel < scale.size(); ++channel) {
    scale[channel] /= std::sqrt(variance[channel] + epsilon);
    shift[channel] -= mean[channel] * scale[channel];
  }
  const auto list = [&](const std::vector<double>& values, ElementType type) {
    return along_channels(Operand::of(values, type), input.rank());
  };
  // A layer that takes the scale also takes the shift.
  if (fuse_scale(builder, input, list(scale, ElementType::fp64)) &&
      fuse_bias(builder, input, list(shift, ElementType::fp64))) {
    return {input};
  }
  return {
      compute(builder, "multiply_add", {input, list(scale, input.type), list(shift, input.type)})};
}

std::string batch_norm_objection(const Node& node, const Graph& graph) {
  if (node.integer("training_mode", 0) != 0 ||
      (graph.opset < 7 && node.integer("is_test", 0) == 0)) {
    return "training mode is not supported; export the model for inference";
  }
  return "";
}

}  // namespace

std::vector<Operator> convolution_operators() {
  return {
      {"Conv",
       lower_conv,
       2,
       3,
       "auto_pad dilations group kernel_shape pads strides",
       {1, 2},
       conv_objection},
      {"BatchNormalization",
       lower_batch_norm,
       5,
       5,
       "epsilon is_test momentum spatial training_mode",
       {1, 2, 3, 4},
       batch_norm_objection},
  };
}

}  // namespace cltune::importer
