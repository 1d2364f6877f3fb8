#include "tuner/onnx/overrides.hpp"

#include <algorithm>

#include "tuner/support/error.hpp"

namespace cltune::importer {
namespace {

/// The values that a Slice or Pad has for the leading axis, from a list with one for each axis.
Integers on_leading_axis(const Call& call, const char* attribute, std::size_t place) {
  const Integers values = call.list(attribute, place).value_or(Integers());
  const std::optional<Integers> axes = call.list("axes", 3);
  const std::size_t rank = call.lazy_input(0).rank();
  Integers found;
  for (std::size_t i = 0; i < values.size(); ++i) {
    // Pads list each axis twice.
    const std::size_t axis = axes ? resolve_axis(axes->at(i % axes->size()), rank) : i % rank;
    if (axis == 0) found.push_back(values[i]);
  }
  return found;
}

/// Whether it works across the items in a way that the result's shape need not show.
bool works_across_items(const Call& call, const Operand& result) {
  const Node& node = call.node;
  const auto is_on_leading_axis = [&](std::int64_t fallback) {
    return resolve_axis(node.integer("axis", fallback), result.rank()) == 0;
  };
  if (node.op == "Softmax") return is_on_leading_axis(call.opset < 13 ? 1 : -1);
  if (node.op == "Concat") return node.inputs.size() > 1 && is_on_leading_axis(1);
  // Its indices count through the whole batch.
  if (node.op == "MaxPool") return node.has_output(1);
  if (node.op == "Slice") {
    return result.shape[0] != call.lazy_input(0).shape[0] ||
           std::ranges::any_of(on_leading_axis(call, "steps", 4),
                               [](std::int64_t step) { return step < 0; });
  }
  return node.op == "Pad" && std::ranges::any_of(on_leading_axis(call, "pads", 1),
                                                 [](std::int64_t pad) { return pad != 0; });
}

}  // namespace

Override Override::of_batch(Operands before, std::set<std::string> inputs, std::int64_t declared,
                            std::int64_t wanted) {
  Override change = of_size(std::move(before));
  change.batched_ = std::move(inputs);
  change.declared_ = declared;
  change.wanted_ = wanted;
  return change;
}

Override Override::of_size(Operands before) {
  Override change;
  change.before_ = std::move(before);
  return change;
}

void Override::refuse(const std::string& cause) const {
  if (!is_of_batch()) {
    throw InputError("{}, so the model takes only its own image size; export it for this one",
                     cause);
  }
  throw InputError("{}, so the model takes only its own batch of {}; export it for {}", cause,
                   declared_, wanted_);
}

Shape Override::batched_shape(const std::string& name) const {
  Shape shape = before_.at(name).shape;
  if (shape.empty() || shape[0] % declared_ != 0) {
    refuse(fmt::format("its result, {}, does not keep the items apart", shape_text(shape)));
  }
  shape[0] = shape[0] / declared_ * wanted_;
  return shape;
}

void Override::adapt(Call& call) const {
  if (call.node.op == "Reshape" && batched_.contains(call.node.inputs[0])) {
    call.operands[1] = Operand::of(batched_shape(call.node.outputs[0]));
  }
}

bool Override::check_constants(const Call& call) const {
  const Node& node = call.node;
  bool has_grown = false;
  for (std::size_t place = 0; place < node.inputs.size(); ++place) {
    const std::string& name = node.inputs[place];
    if (!measured_.contains(name)) continue;
    const Operand& now = call.lazy_input(place);
    const Operand& before = before_.at(name);
    const std::vector<double> values = call.builder.reals(now);
    const std::vector<double> old_values = call.builder.reals(before);
    // What these do with a shape shows in their result's.
    if (place == 1 && (node.op == "Reshape" || node.op == "Expand")) {
      has_grown |= values != old_values;
      continue;
    }
    bool is_alike = now.shape == before.shape || now.shape == batched_shape(name);
    for (std::size_t i = 0; i < values.size() && is_alike; ++i) {
      is_alike = values[i] == old_values[i % old_values.size()];
    }
    if (!is_alike) refuse(fmt::format("its input \"{}\" changes with the batch", name));
    has_grown |= now.shape != before.shape;
  }
  return has_grown;
}

void Override::check(const Call& call, const Results& results) {
  const Node& node = call.node;
  const auto reads = [&](const std::set<std::string>& names) {
    return std::ranges::any_of(node.inputs, [&](const auto& name) { return names.contains(name); });
  };
  for (std::size_t place = 0; place < node.outputs.size(); ++place) {
    if (!node.has_output(place)) continue;
    const std::string& name = node.outputs[place];
    const Operand& result = results.at(place);
    const Shape& before = before_.at(name).shape;
    if (result.constant) {
      if (node.op == "Shape" || reads(measured_) || reads(batched_)) measured_.insert(name);
    } else if (!is_of_batch()) {
      if (node.op == "Reshape" && !reads(measured_) && !before.empty() &&
          result.shape[0] != before[0]) {
        refuse(fmt::format("it would give {} in place of {}", shape_text(result.shape),
                           shape_text(before)));
      }
    } else if (check_constants(call) || reads(batched_)) {
      if (const Shape wanted = batched_shape(name); result.shape != wanted) {
        refuse(fmt::format("it would give {} and not {}", shape_text(result.shape),
                           shape_text(wanted)));
      }
      if (works_across_items(call, result)) refuse("it works across the items");
      batched_.insert(name);
    }
  }
}

void Override::check_output(const std::string& name, const Shape& shape,
                            const Shape& declared) const {
  if (is_of_batch()) return;
  const Shape& before = before_.at(name).shape;
  bool fits = shape.size() == before.size();
  for (std::size_t axis = 0; axis < shape.size() && fits; ++axis) {
    const bool is_fixed = axis == 0 || (axis < declared.size() && declared[axis] >= 0);
    fits = !is_fixed || shape[axis] == before[axis];
  }
  if (!fits)
    refuse(fmt::format("it would be {} and not {}", shape_text(shape), shape_text(before)));
}

}  // namespace cltune::importer
