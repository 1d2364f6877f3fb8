#include "tuner/onnx/forecast.hpp"

#include <algorithm>

#include "tuner/onnx/operators.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::importer {
namespace {

bool is_one_of(const std::string& op, std::string_view names) {
  return std::ranges::count(split(names, ' '), op) > 0;
}

/// Follows types and constants through a graph, without shapes. Of what an unsupported operator
/// gives, it knows nothing.
class Forecast {
 public:
  Forecast(const Graph& graph, std::set<std::string> unknown_inputs)
      : computed_(std::move(unknown_inputs)) {
    for (const auto& [name, constant] : graph.initializers) types_[name] = constant->type;
    for (const GraphInput& input : graph.inputs) types_[input.name] = input.type;
  }

  /// Takes the nodes in order. Empty if it sees no fault.
  std::string fault_of(const Node& node) {
    const Operator* known = find_operator(node.op);
    if (known == nullptr) return "";
    record(node);
    for (const std::size_t place : known->constant_inputs) {
      if (node.has_input(place) && computed_.contains(node.inputs[place])) {
        return not_constant_text(node.inputs[place]);
      }
    }
    const std::optional<ElementType> type = first_type(node);
    if (!type || is_floating(*type)) return "";
    const bool needs_floats =
        is_one_of(node.op,
                  "AveragePool BatchNormalization Conv Gemm GlobalAveragePool HardSigmoid "
                  "HardSwish LeakyRelu MatMul ReduceMean Sigmoid Softmax Sqrt") ||
        (is_one_of(node.op, "GlobalMaxPool MaxPool") && size_of(*type) > 1);
    return needs_floats ? fmt::format("{} is not supported", name_of(*type)) : "";
  }

 private:
  [[nodiscard]] std::optional<ElementType> first_type(const Node& node) const {
    const auto found = node.has_input(0) ? types_.find(node.inputs[0]) : types_.end();
    return found != types_.end() ? std::optional(found->second) : std::nullopt;
  }

  [[nodiscard]] std::optional<ElementType> result_type(const Node& node) const {
    if (node.op == "Shape") return ElementType::i64;
    if (!is_one_of(node.op, "Cast Constant ConstantOfShape")) return first_type(node);
    for (const auto& [name, value] : node.attributes) {
      if (const auto* constant = std::get_if<Constant>(&value)) return (*constant)->type;
      if (name.starts_with("value_int")) return ElementType::i64;
      const auto* number = std::get_if<std::int64_t>(&value);
      if (name == "to" && number != nullptr) return element_type_of(*number);
    }
    return std::nullopt;
  }

  void record(const Node& node) {
    if (node.op == "MaxPool" && node.has_output(1)) {
      types_[node.outputs[1]] = ElementType::i64;
      computed_.insert(node.outputs[1]);
    }
    if (!node.has_output(0)) return;
    if (const auto type = result_type(node)) types_[node.outputs[0]] = *type;
    const bool folds = is_one_of(node.op,
                                 "Add Cast Concat Constant ConstantOfShape Div Dropout Expand "
                                 "Flatten Gather Identity Mul Reciprocal Reshape Slice Sqrt "
                                 "Squeeze Sub Sum Transpose Unsqueeze");
    const auto is_computed = [&](const std::string& name) { return computed_.contains(name); };
    if (node.op != "Shape" && (!folds || std::ranges::any_of(node.inputs, is_computed))) {
      computed_.insert(node.outputs[0]);
    }
  }

  std::set<std::string> computed_;
  std::map<std::string, ElementType> types_;
};

}  // namespace

void refuse_nodes(const Graph& graph, Faults faults, const std::set<std::string>& unknown_inputs) {
  Forecast forecast(graph, unknown_inputs);
  std::vector<std::string> lines;
  for (std::size_t place = 0; place < graph.nodes.size(); ++place) {
    const Node& node = graph.nodes[place];
    const std::string& fault = faults.try_emplace(place, forecast.fault_of(node)).first->second;
    if (!fault.empty()) lines.push_back(node.describe() + ": " + fault);
  }
  throw InputError("{} cannot be run\n{}", count_of(lines.size(), "node"), join(lines, "\n"));
}

std::string not_constant_text(const std::string& input) {
  return fmt::format(
      "its input \"{}\" must be known before the network runs: an initializer, an input whose "
      "data are given, or folded from those",
      input);
}

}  // namespace cltune::importer
