#include "tuner/onnx/operators.hpp"

#include <algorithm>

#include "tuner/onnx/forecast.hpp"
#include "tuner/onnx/layout.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::importer {
namespace {

std::vector<std::string> objections_to(const Node& node, const Graph& graph) {
  const Operator* known = find_operator(node.op);
  if (known == nullptr) return {"the operator is not supported"};
  std::vector<std::string> objections;
  if (node.inputs.size() < known->least_inputs || node.inputs.size() > known->most_inputs) {
    objections.push_back("it cannot have " + count_of(node.inputs.size(), "input"));
  }
  if (node.outputs.size() > known->most_outputs) {
    objections.push_back(fmt::format("its output \"{}\" is not supported", node.outputs.back()));
  }
  for (const std::string& name : node.inputs) {
    if (!graph.unsupported.contains(name)) continue;
    objections.push_back(fmt::format("its input \"{}\" is {}", name, graph.unsupported.at(name)));
  }
  const std::vector<std::string> understood = split(known->attributes, ' ');
  for (const auto& [name, value] : node.attributes) {
    if (std::ranges::count(understood, name) == 0) {
      objections.push_back(fmt::format("the attribute {} is not supported", name));
    } else if (const auto* unsupported = std::get_if<Unsupported>(&value)) {
      objections.push_back(fmt::format("the attribute {} is {}", name, unsupported->what));
    }
  }
  try {
    std::string objection = known->objection != nullptr ? known->objection(node, graph) : "";
    if (!objection.empty()) objections.push_back(std::move(objection));
  } catch (const InputError& error) {
    objections.emplace_back(error.what());
  }
  return objections;
}

}  // namespace

const Operand& Call::lazy_input(std::size_t place) const {
  if (place < operands.size()) {
    if (const auto& operand = operands[place]) return *operand;
  }
  throw InputError("its input {} is missing", place + 1);
}

Operand Call::input(std::size_t place) const {
  return with_padding_written(builder, lazy_input(place));
}

std::vector<Operand> Call::inputs() const {
  std::vector<Operand> all;
  all.reserve(operands.size());
  for (std::size_t place = 0; place < operands.size(); ++place) all.push_back(input(place));
  return all;
}

Operand Call::constant(std::size_t place) const {
  Operand operand = input(place);
  if (!operand.constant) throw InputError("{}", not_constant_text(node.inputs[place]));
  return operand;
}

std::optional<Integers> Call::list(const std::string& attribute, std::size_t place) const {
  if (node.has_input(place)) return builder.integers(constant(place));
  if (node.has(attribute)) return node.get<Integers>(attribute);
  return std::nullopt;
}

void Call::require_floating(const Operand& operand) const {
  if (!is_floating(operand.type)) throw InputError("{} is not supported", name_of(operand.type));
  if (operand.type == ElementType::fp64) {
    builder.note(
        fmt::format("{} of fp64 is computed in {}", node.op, name_of(builder.precision())));
  }
}

const Operator* find_operator(std::string_view name) {
  static const auto by_name = [] {
    std::map<std::string_view, Operator> all;
    for (const auto family : {convolution_operators, elementwise_operators, matrix_operators,
                              movement_operators, pooling_operators, shape_operators}) {
      for (const Operator& known : family()) all[known.name] = known;
    }
    return all;
  }();
  const auto found = by_name.find(name);
  return found != by_name.end() ? &found->second : nullptr;
}

void check_support(const Graph& graph) {
  Faults faults;
  for (std::size_t place = 0; place < graph.nodes.size(); ++place) {
    const std::vector<std::string> objections = objections_to(graph.nodes[place], graph);
    if (!objections.empty()) faults[place] = join(objections, "; ");
  }
  if (!faults.empty()) refuse_nodes(graph, faults);
  for (const std::string& name : graph.outputs) {
    if (!graph.unsupported.contains(name)) continue;
    throw InputError("the output \"{}\" is {}", name, graph.unsupported.at(name));
  }
}

}  // namespace cltune::importer
