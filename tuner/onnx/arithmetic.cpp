#include "tuner/onnx/arithmetic.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/onnx/fusion.hpp"
#include "tuner/onnx/layout.hpp"
#include "tuner/support/error.hpp"

namespace cltune::importer {
namespace {

using HostOperation = double (*)(double, double);

/// What shapes and decomposed batch norms are computed with; null for the rest.
HostOperation host_operation(const std::string& op) {
  if (op == "add") return [](double a, double b) { return a + b; };
  if (op == "subtract") return [](double a, double b) { return a - b; };
  if (op == "multiply") return [](double a, double b) { return a * b; };
  if (op == "divide") return [](double a, double b) { return a / b; };
  if (op == "sqrt") return [](double a, double /*b*/) { return std::sqrt(a); };
  return nullptr;
}

std::optional<Operand> folded(Builder& builder, const std::string& op,
                              const std::vector<Operand>& operands, const Shape& shape) {
  const HostOperation operation = host_operation(op);
  const ElementType type = operands[0].type;
  // Sums of other integers may wrap round, which is left to the device.
  const bool is_foldable =
      is_floating(type) || type == ElementType::i32 || type == ElementType::i64;
  if (operation == nullptr || !is_foldable || !operands[0].constant || !operands.back().constant) {
    return std::nullopt;
  }
  builder.spend(element_count(shape), type);
  const Constant left = builder.values(broadcast(builder, operands[0], shape), type);
  const Constant right = builder.values(broadcast(builder, operands.back(), shape), type);
  auto result = std::make_shared<Array>(Array::zeros(type, {shape.begin(), shape.end()}));
  for (std::size_t i = 0; i < result->count(); ++i) {
    const double value = operation(left->get(i), right->get(i));
    result->set(i, is_floating(type) ? value : std::trunc(value));
  }
  return Operand::of(std::move(result));
}

std::optional<Operand> fused(Builder& builder, const std::string& op,
                             const std::vector<Operand>& operands) {
  const Operand& first = operands[0];
  const Operand& last = operands.back();
  if ((op == "multiply" || op == "divide") && fuse_scale(builder, first, last, op == "divide")) {
    return first;
  }
  if ((op == "add" || op == "subtract") && fuse_bias(builder, first, last, op == "add" ? 1 : -1)) {
    return first;
  }
  if (op == "add") return fuse_residual(builder, first, last);
  return std::nullopt;
}

/// The output's three sides, and those of the further operands, which are the same or 1.
struct Repetition {
  Shape size;
  Shape operand_size;
};

/// Cuts the further operands down along the axes where they only repeat, as far as three sides can
/// describe that.
Repetition cut_repeats(const Shape& shape, std::vector<Operand>& further) {
  Shape kept = shape;
  Repetition runs;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    const bool varies = further.empty() || std::ranges::any_of(further, [&](const Operand& one) {
                          return one.view.strides[axis] != 0;
                        });
    if (!varies) kept[axis] = 1;
    if (runs.size.empty() || (runs.operand_size.back() > 1) != varies) {
      runs.size.push_back(1);
      runs.operand_size.push_back(1);
    }
    runs.size.back() *= shape[axis];
    runs.operand_size.back() *= kept[axis];
  }
  if (runs.size.size() > 3) {
    runs.size = runs.operand_size = {element_count(shape)};
    kept = shape;
  }
  for (Operand& operand : further) operand.shape = operand.view.sides = kept;
  runs.size.insert(runs.size.begin(), 3 - runs.size.size(), 1);
  runs.operand_size.insert(runs.operand_size.begin(), 3 - runs.operand_size.size(), 1);
  return runs;
}

Operand add_elementwise(Builder& builder, const std::string& op, const std::string& activation,
                        const std::vector<Operand>& operands, const Shape& shape) {
  if (element_count(shape) == 0) return Operand::empty(shape, operands[0].type);
  // The work is done in whichever order a whole operand already lies.
  const auto whole = std::ranges::find_if(
      operands, [&](const Operand& one) { return !one.constant && one.shape == shape; });
  const Order order = whole != operands.end() ? strided(builder, *whole).view.memory_order()
                                              : identity_order(shape.size());
  std::vector<Operand> further;
  further.reserve(operands.size());
  for (const Operand& operand : operands) {
    further.push_back(permuted(builder, broadcast(builder, operand, shape), order));
  }
  const ElementType type = builder.working_type(operands[0].type);
  Bindings bindings{{"input", stored(builder, further[0], type)}};
  further.erase(further.begin());
  const Repetition runs = cut_repeats(in_order(shape, order), further);
  if (!further.empty()) bindings["second"] = stored(builder, further[0], type);
  if (further.size() > 1) bindings["third"] = stored(builder, further[1], type);
  Operand result = builder.add_step("elementwise",
                                    {{"op", op},
                                     {"size", extent_text(runs.size)},
                                     {"operand_size", extent_text(runs.operand_size)},
                                     {"precision", name_of(type)},
                                     {"activation", activation}},
                                    std::move(bindings), in_order(shape, order), type);
  result.type = operands[0].type;
  return permuted(builder, result, inverse_of(order));
}

}  // namespace

Operand compute(Builder& builder, const std::string& op, std::vector<Operand> operands) {
  Shape shape;
  for (const Operand& operand : operands) {
    shape = common_shape(shape, operand.shape);
    if (operand.type == operands[0].type) continue;
    throw InputError("its inputs are of {} and of {}", name_of(operands[0].type),
                     name_of(operand.type));
  }
  if (auto result = folded(builder, op, operands, shape)) return *result;
  if ((op == "add" || op == "multiply") && operands[1].shape == shape &&
      (operands[0].constant || operands[0].shape != shape)) {
    std::swap(operands[0], operands[1]);
  }
  if (auto result = fused(builder, op, operands)) return *result;
  return add_elementwise(builder, op, "none", operands, shape);
}

Operand activated(Builder& builder, const Operand& operand, const std::string& activation) {
  if (fuse_activation(builder, operand, activation)) return operand;
  return add_elementwise(builder, "identity", activation, {operand}, operand.shape);
}

}  // namespace cltune::importer
