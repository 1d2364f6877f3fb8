#include "tuner/onnx/lowering.hpp"

#include <algorithm>
#include <set>

#include "tuner/onnx/constants.hpp"
#include "tuner/onnx/forecast.hpp"
#include "tuner/onnx/input_shapes.hpp"
#include "tuner/onnx/layout.hpp"
#include "tuner/onnx/operators.hpp"
#include "tuner/onnx/overrides.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::importer {
namespace {

std::vector<Constant> constants_of(const Graph& graph) {
  std::vector<Constant> constants;
  constants.reserve(graph.initializers.size());
  for (const auto& [name, constant] : graph.initializers) constants.push_back(constant);
  for (const Node& node : graph.nodes) {
    for (const auto& [name, attribute] : node.attributes) {
      if (const auto* constant = std::get_if<Constant>(&attribute)) constants.push_back(*constant);
    }
  }
  return constants;
}

/// That of most of the weights, or else of the inputs.
ElementType own_precision(const Graph& graph) {
  std::map<ElementType, std::size_t> counts;
  for (const Constant& constant : constants_of(graph)) counts[constant->type] += constant->count();
  for (const GraphInput& input : graph.inputs) ++counts[input.type];
  const bool is_half = counts[ElementType::fp16] > counts[ElementType::fp32];
  return is_half ? ElementType::fp16 : ElementType::fp32;
}

/// A few bytes of a file can describe a huge constant, so folding has a budget.
std::size_t folding_budget(const Graph& graph, const LoweringOptions& options) {
  std::size_t bytes = 0;
  for (const Constant& constant : constants_of(graph)) bytes += constant->bytes.size();
  for (const auto& [name, given] : options.given) bytes += given.array.bytes.size();
  return (std::size_t{1} << 30) + 16 * bytes;
}

/// The tensors whose values must be known before the network runs.
std::set<std::string> needed_early(const Graph& graph) {
  std::set<std::string> needed;
  for (std::size_t place = graph.nodes.size(); place-- > 0;) {
    const Node& node = graph.nodes[place];
    for (const std::size_t input : find_operator(node.op)->constant_inputs) {
      if (node.has_input(input)) needed.insert(node.inputs[input]);
    }
    if (node.op != "Shape" && node.has_output(0) && needed.contains(node.outputs[0])) {
      needed.insert(node.inputs.begin(), node.inputs.end());
    }
  }
  return needed;
}

class GraphLowering {
 public:
  GraphLowering(const Graph& graph, const LoweringOptions& options, std::optional<Override> change)
      : graph_(graph),
        options_(options),
        override_(std::move(change)),
        builder_(options.precision.value_or(own_precision(graph)), folding_budget(graph, options)) {
    for (const Node& node : graph.nodes) {
      if (node.op == "Shape") continue;
      for (const std::string& name : node.inputs) ++readers_[name];
    }
    for (const std::string& name : graph.outputs) ++readers_[name];
    for (const auto& [name, constant] : graph.initializers) operands_[name] = Operand::of(constant);
  }

  /// Gives every tensor. `constants` are the inputs whose data are folded.
  const Operands& lower_nodes(const InputShapes& shapes, const std::set<std::string>& constants) {
    std::set<std::string> unknown;
    for (const GraphInput& input : graph_.inputs) {
      add_input(input, shapes.at(input.name), constants.contains(input.name));
      if (!options_.given.contains(input.name)) unknown.insert(input.name);
    }
    const auto is_lost = [&](const auto& name) {
      return !name.empty() && !operands_.contains(name);
    };
    Faults faults;
    for (std::size_t place = 0; place < graph_.nodes.size(); ++place) {
      const Node& node = graph_.nodes[place];
      if (std::ranges::any_of(node.inputs, is_lost)) continue;
      try {
        lower_node(node);
      } catch (const InputError& error) {
        faults[place] = error.what();
      }
    }
    if (!faults.empty()) refuse_nodes(graph_, faults, unknown);
    for (const std::string& name : graph_.outputs) {
      builder_.begin(ports_.emplace_back(Node{name, "Output"}));
      try {
        add_output(name);
      } catch (const InputError& error) {
        throw InputError("the output \"{}\": {}", name, error.what());
      }
    }
    return operands_;
  }

  Network finish() {
    Network network = builder_.finish();
    network.batch = batch_.value_or(1);
    return network;
  }

 private:
  void add_input(const GraphInput& input, const Shape& shape, bool is_constant) {
    try {
      std::ignore = element_count(shape);
    } catch (const InputError& error) {
      throw InputError("the input \"{}\": {}", input.name, error.what());
    }
    if (is_constant) {
      const Array& data = options_.given.at(input.name).array;
      operands_[input.name] = Operand::of(std::make_shared<const Array>(cast_to(data, input.type)));
      return;
    }
    operands_[input.name] = builder_.add_input(input.name, input.type, shape);
    if (!batch_ && shape.size() > 1 && shape[0] != 0) batch_ = shape[0];
  }

  void lower_node(const Node& node) {
    builder_.begin(node);
    Call call{builder_, node, graph_.opset};
    for (const std::string& name : node.inputs) {
      call.operands.push_back(name.empty() ? std::nullopt : std::optional(operands_.at(name)));
    }
    if (override_) override_->adapt(call);
    Results results = find_operator(node.op)->lower(call);
    if (override_) override_->check(call, results);
    for (std::size_t place = 0; place < node.outputs.size(); ++place) {
      if (!node.has_output(place)) continue;
      Operand& result = operands_[node.outputs[place]] = std::move(results.at(place));
      if (readers_[node.outputs[place]] != 1) result.is_exclusive = false;
    }
  }

  void add_output(const std::string& name) {
    const Operand operand = with_padding_written(builder_, operands_.at(name));
    if (override_) override_->check_output(name, operand.shape, graph_.output_shapes.at(name));
    std::size_t tensor = 0;
    if (operand.count() == 0) {
      tensor = builder_.add_tensor(name, operand.type, operand.shape);
    } else {
      tensor = operand.constant ? copied(builder_, operand, operand.type)
                                : stored(builder_, operand, operand.type);
      // Each output has a tensor of its own, even if it is an input or another output.
      if (!builder_.can_be_output(tensor)) tensor = copied(builder_, operand, operand.type);
    }
    builder_.add_output(name, tensor, operand.shape);
  }

  const Graph& graph_;
  const LoweringOptions& options_;
  std::optional<Override> override_;
  Builder builder_;
  Operands operands_;
  /// How often each tensor's elements are read.
  std::map<std::string, std::size_t> readers_;
  /// What the layers that write out the outputs stand for.
  std::deque<Node> ports_;
  std::optional<std::size_t> batch_;
};

void check_options(const Graph& graph, const LoweringOptions& options) {
  const ElementType precision = options.precision.value_or(ElementType::fp32);
  if (precision != ElementType::fp16 && precision != ElementType::fp32) {
    throw InputError("a network runs in fp16 or fp32, not {}", name_of(precision));
  }
  std::vector<std::string> names;
  names.reserve(graph.inputs.size());
  for (const GraphInput& input : graph.inputs) names.push_back(input.name);
  for (const auto& [name, given] : options.given) {
    if (std::ranges::count(names, name) == 0) {
      throw InputError("it has no input \"{}\"{}", name, suggest(name, names));
    }
  }
}

/// The batch that the model fixes and the one that it is given, if they differ.
std::optional<std::pair<std::int64_t, std::int64_t>> changed_batch(const Graph& graph,
                                                                   const InputShapes& shapes) {
  std::optional<std::pair<std::int64_t, std::int64_t>> change;
  for (const GraphInput& input : graph.inputs) {
    if (!input.shape || input.shape->empty()) continue;
    const std::pair sides(input.shape->front(), shapes.at(input.name).front());
    if (sides.first < 0 || sides.first == sides.second) continue;
    if (change && change != sides) {
      throw InputError("its inputs have batches of {} and of {}", change->second, sides.second);
    }
    change = sides;
  }
  return change;
}

InputShapes with_declared_sides(const Graph& graph, InputShapes shapes) {
  for (const GraphInput& input : graph.inputs) {
    const Shape declared = input.shape.value_or(Shape());
    for (std::size_t axis = 0; axis < declared.size(); ++axis) {
      if (declared[axis] >= 0) shapes.at(input.name)[axis] = declared[axis];
    }
  }
  return shapes;
}

}  // namespace

Network lower_graph(const Graph& graph, const LoweringOptions& options) {
  check_options(graph, options);
  std::set<std::string> constants = needed_early(graph);
  std::erase_if(constants, [&](const std::string& name) { return !options.given.contains(name); });
  const InputShapes wanted = input_shapes(graph, options, constants);

  // From the model's own shapes, first the size changes and then the batch.
  const auto batch = changed_batch(graph, wanted);
  InputShapes resized = wanted;
  std::set<std::string> batched;
  for (const GraphInput& input : graph.inputs) {
    Shape& shape = resized.at(input.name);
    if (!batch || shape.empty() || shape[0] != batch->second || constants.contains(input.name) ||
        (input.shape && input.shape->front() == shape[0])) {
      continue;
    }
    shape[0] = batch->first;
    batched.insert(input.name);
  }
  std::optional<Override> change;
  const auto tensors_at = [&](const InputShapes& shapes) -> Operands {
    return GraphLowering(graph, options, change).lower_nodes(shapes, constants);
  };
  if (const InputShapes own = with_declared_sides(graph, resized); own != resized) {
    change = Override::of_size(tensors_at(own));
  }
  if (batch) change = Override::of_batch(tensors_at(resized), batched, batch->first, batch->second);
  GraphLowering lowering(graph, options, std::move(change));
  lowering.lower_nodes(wanted, constants);
  return lowering.finish();
}

}  // namespace cltune::importer
