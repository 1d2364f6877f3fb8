// Arithmetic, activations and casts.

#include <cmath>
#include <limits>

#include "tuner/onnx/arithmetic.hpp"
#include "tuner/onnx/layout.hpp"
#include "tuner/onnx/operators.hpp"
#include "tuner/support/error.hpp"

namespace cltune::importer {
namespace {

Results lower_binary(const Call& call) {
  const std::map<std::string, std::string> ops{
      {"Add", "add"}, {"Sub", "subtract"}, {"Mul", "multiply"}, {"Div", "divide"}};
  std::vector<Operand> operands = call.inputs();
  // Before operator set 7, `axis` said where the second input's sides start.
  if (call.node.has("axis")) {
    const std::size_t rank = operands[0].rank();
    Shape shape = operands[1].shape;
    shape.resize(rank - resolve_axis(call.node.integer("axis", 0), rank), 1);
    operands[1] = operands[1].reshaped(shape);
  }
  return {compute(call.builder, ops.at(call.node.op), std::move(operands))};
}

Results lower_sum(const Call& call) {
  Operand sum = call.input(0);
  for (std::size_t place = 1; place < call.operands.size(); ++place) {
    sum = compute(call.builder, "add", {sum, call.input(place)});
  }
  return {sum};
}

Results lower_relu(const Call& call) {
  return {activated(call.builder, call.input(0), "relu")};
}

Results lower_clip(const Call& call) {
  const Operand input = call.input(0);
  const auto bound = [&](std::size_t place, const char* attribute, float fallback) {
    if (call.node.has_input(place)) return call.input(place).reshaped({});
    return Operand::scalar(call.node.get<float>(attribute, fallback), input.type);
  };
  const auto value_of = [&](const Operand& operand) {
    return operand.constant ? call.builder.reals(operand)[0] : std::nan("");
  };
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const Operand low = bound(1, "min", -kInfinity);
  const Operand high = bound(2, "max", kInfinity);
  if (value_of(low) == 0 && (value_of(high) == 6 || value_of(high) == kInfinity)) {
    return {activated(call.builder, input, value_of(high) == 6 ? "relu6" : "relu")};
  }
  // A bound beyond fp16's numbers holds none of them back.
  const auto reachable = [&](const Operand& limit, double sign) {
    const bool is_half = call.builder.working_type(limit.type) == ElementType::fp16;
    return is_half && sign * value_of(limit) > 65504 ? Operand::scalar(sign * kInfinity, limit.type)
                                                     : limit;
  };
  return {compute(call.builder, "clip", {input, reachable(low, -1), reachable(high, 1)})};
}

/// An operation on reals, with constants as its further operands.
Results apply(const Call& call, const std::string& op, const std::vector<float>& constants = {}) {
  std::vector<Operand> operands{call.input(0)};
  const ElementType type = operands[0].type;
  if (!is_floating(type)) call.require_floating(operands[0]);
  for (const float constant : constants) operands.push_back(Operand::scalar(constant, type));
  return {compute(call.builder, op, std::move(operands))};
}

Results lower_sigmoid(const Call& call) {
  return apply(call, "sigmoid");
}

Results lower_hard_sigmoid(const Call& call) {
  return apply(call, "hard_sigmoid",
               {call.node.get<float>("alpha", 0.2F), call.node.get<float>("beta", 0.5F)});
}

Results lower_hard_swish(const Call& call) {
  return apply(call, "hard_swish");
}

Results lower_leaky_relu(const Call& call) {
  return apply(call, "leaky_relu", {call.node.get<float>("alpha", 0.01F)});
}

Results lower_sqrt(const Call& call) {
  return apply(call, "sqrt");
}

Results lower_reciprocal(const Call& call) {
  const Operand input = call.input(0);
  return {compute(call.builder, "divide", {Operand::scalar(1, input.type), input})};
}

std::string cast_objection(const Node& node, const Graph& /*graph*/) {
  const auto target = node.get<std::int64_t>("to");
  if (element_type_of(target) && target != kBooleanDataType) return "";
  return fmt::format("casting to {} is not supported", data_type_name(target));
}

Results lower_cast(const Call& call) {
  Builder& builder = call.builder;
  Operand operand = call.input(0);
  const ElementType type = element_type_of(call.node.integer("to", 0)).value_or(operand.type);
  if (type == operand.type) return {operand};
  // An earlier cast that loses something must happen before this one.
  const ElementType held = builder.stored_type(operand);
  if (held != operand.type && size_of(operand.type) <= size_of(held)) {
    operand = converted(builder, operand, operand.type);
  }
  if (operand.constant || !is_floating(type)) return {converted(builder, operand, type)};
  // Whichever layer reads it converts it, often while it changes the order anyway.
  operand.type = type;
  operand.is_exclusive = false;
  return {operand};
}

Results lower_dropout(const Call& call) {
  const auto is_set = [&](std::size_t place, bool fallback) {
    if (!call.node.has_input(place)) return fallback;
    return call.builder.reals(call.constant(place).reshaped({}))[0] != 0;
  };
  if (is_set(2, false) && is_set(1, true)) {
    throw InputError("training mode is not supported; export the model for inference");
  }
  const Operand& input = call.lazy_input(0);
  const Operand kept = Operand::scalar(1, call.opset < 10 ? input.type : ElementType::u8);
  return {input, broadcast(call.builder, kept, input.shape)};
}

std::string dropout_objection(const Node& node, const Graph& graph) {
  const auto value_of = [&](std::size_t place, double fallback) {
    if (!node.has_input(place)) return fallback;
    const auto found = graph.initializers.find(node.inputs[place]);
    return found != graph.initializers.end() && found->second->count() == 1 ? found->second->get(0)
                                                                            : 0;
  };
  if (value_of(2, 0) == 0 || value_of(1, 0.5) == 0) return "";
  return "training mode is not supported; export the model for inference";
}

}  // namespace

std::vector<Operator> elementwise_operators() {
  return {
      {"Add", lower_binary, 2, 2, "axis broadcast"},
      {"Sub", lower_binary, 2, 2, "axis broadcast"},
      {"Mul", lower_binary, 2, 2, "axis broadcast"},
      {"Div", lower_binary, 2, 2, "axis broadcast"},
      {"Sum", lower_sum, 1, kAnyNumber},
      {"Relu", lower_relu},
      {"Clip", lower_clip, 1, 3, "max min"},
      {"Sigmoid", lower_sigmoid},
      {"HardSigmoid", lower_hard_sigmoid, 1, 1, "alpha beta"},
      {"HardSwish", lower_hard_swish},
      {"LeakyRelu", lower_leaky_relu, 1, 1, "alpha"},
      {"Sqrt", lower_sqrt},
      {"Reciprocal", lower_reciprocal},
      {"Cast", lower_cast, 1, 1, "round_mode saturate to", {}, cast_objection},
      {"Dropout", lower_dropout, 1, 3, "is_test ratio seed", {1, 2}, dropout_objection, 2},
  };
}

}  // namespace cltune::importer
