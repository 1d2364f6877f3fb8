#include "tuner/onnx/fusion.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/onnx/layout.hpp"

namespace cltune::importer {
namespace {

/// The convolution or product that writes the operand, if nothing but additions follows its sums.
Step* linear_step(Builder& builder, const Operand& target) {
  Step* step = builder.open_step(target);
  if (step == nullptr || step->bias.empty() || target.view.sides != target.shape) return nullptr;
  return step->settings.at("activation") == "none" ? step : nullptr;
}

/// The constant's value for each filter; empty if it varies with anything else.
std::vector<double> by_filter(Builder& builder, const Operand& target, const Operand& constant,
                              std::int64_t filters) {
  if (!constant.constant || common_shape(target.shape, constant.shape) != target.shape) return {};
  Operand list = broadcast(builder, constant, target.shape);
  std::int64_t stride = 0;
  for (std::size_t axis = 0; axis < target.rank(); ++axis) {
    if (target.shape[axis] == 1 || list.view.strides[axis] == 0) continue;
    if (target.view.strides[axis] != 1 || target.shape[axis] != filters) return {};
    stride = list.view.strides[axis];
  }
  list.shape = {filters};
  list.view = {list.shape, {stride}, list.view.offset};
  return builder.reals(list);
}

Step* residual_step(Builder& builder, const Operand& target, const Operand& other) {
  Step* step = linear_step(builder, target);
  if (step == nullptr || step->settings.at("residual") == "true") return nullptr;
  return other.shape == target.shape ? step : nullptr;
}

}  // namespace

bool fuse_scale(Builder& builder, const Operand& target, const Operand& factor, bool divides) {
  Step* step = linear_step(builder, target);
  if (step == nullptr || !step->weights || step->settings.at("residual") == "true") return false;
  std::vector<double> factors = by_filter(builder, target, factor, std::ssize(step->bias));
  if (divides) std::ranges::transform(factors, factors.begin(), [](double x) { return 1 / x; });
  // Infinite weights would give NaN where the graph gives an infinity.
  if (factors.empty() || !std::ranges::all_of(factors, [](double x) { return std::isfinite(x); })) {
    return false;
  }
  for (std::size_t filter = 0; filter < factors.size(); ++filter) {
    step->scale[filter] *= factors[filter];
    step->bias[filter] *= factors[filter];
  }
  builder.absorb(*step);
  return true;
}

bool fuse_bias(Builder& builder, const Operand& target, const Operand& bias, double sign) {
  Step* step = linear_step(builder, target);
  if (step == nullptr) return false;
  const std::vector<double> terms = by_filter(builder, target, bias, std::ssize(step->bias));
  if (terms.empty()) return false;
  for (std::size_t filter = 0; filter < terms.size(); ++filter) {
    step->bias[filter] += sign * terms[filter];
  }
  builder.absorb(*step);
  return true;
}

bool fuse_activation(Builder& builder, const Operand& target, const std::string& activation) {
  Step* step = builder.open_step(target);
  if (step == nullptr || !step->settings.contains("activation")) return false;
  // Either order of relu and relu6 is relu6.
  if (step->settings["activation"] != "relu6") step->settings["activation"] = activation;
  builder.absorb(*step);
  return true;
}

std::optional<Operand> fuse_residual(Builder& builder, const Operand& one, const Operand& other) {
  Step* first = residual_step(builder, one, other);
  Step* second = residual_step(builder, other, one);
  const bool into_first =
      second == nullptr || (first != nullptr && first->position > second->position);
  Step* step = into_first ? first : second;
  if (step == nullptr) return std::nullopt;
  const Operand& target = into_first ? one : other;
  const Operand shortcut = permuted(builder, into_first ? other : one, target.view.memory_order());
  step->layer.tensors["shortcut"] = stored(builder, shortcut, builder.precision());
  step->settings["residual"] = "true";
  // The shortcut may be computed after it, and nothing has read it yet.
  builder.move_to_end(*step);
  builder.absorb(*step);
  return target;
}

}  // namespace cltune::importer
