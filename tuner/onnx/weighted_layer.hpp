#pragma once

#include <string>

#include "tuner/onnx/layout.hpp"

namespace cltune::importer {

/// Appends a convolution or a product with nothing fused yet. The last side of `shape` is the
/// filters, and `input` and `weights` are in the problem's order.
[[nodiscard]] inline Operand add_weighted_layer(Builder& builder, const std::string& problem,
                                                Settings settings, const Operand& input,
                                                const Operand& weights, const Shape& shape) {
  const ElementType precision = builder.precision();
  settings.insert(
      {{"precision", name_of(precision)}, {"activation", "none"}, {"residual", "false"}});
  Bindings bindings{{"input", stored(builder, input, precision)}};
  if (!weights.constant) bindings["weights"] = stored(builder, weights, precision);
  Operand result =
      builder.add_step(problem, std::move(settings), std::move(bindings), shape, precision);
  Step& step = *builder.open_step(result);
  builder.spend(2 * shape.back(), ElementType::fp64);
  step.scale.assign(shape.back(), 1);
  step.bias.assign(shape.back(), 0);
  if (weights.constant) step.weights = weights;
  result.type = input.type;
  return result;
}

}  // namespace cltune::importer
