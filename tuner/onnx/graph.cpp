#include "tuner/onnx/graph.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "tuner/support/error.hpp"

namespace cltune::importer {
namespace {

// In the order of TensorProto.DataType.
constexpr std::array kDataTypeNames{
    "undefined", "fp32",   "u8",     "i8",     "u16",    "i16",   "i32",       "i64",
    "string",    "bool",   "fp16",   "fp64",   "u32",    "u64",   "complex64", "complex128",
    "bfloat16",  "float8", "float8", "float8", "float8", "uint4", "int4",      "float4"};

/// The node that writes each tensor; none for inputs and initializers.
using Sources = std::map<std::string, std::optional<std::size_t>>;

Sources find_sources(const Graph& graph) {
  Sources sources;
  for (const auto& [name, constant] : graph.initializers) sources[name];
  for (const auto& [name, what] : graph.unsupported) sources[name];
  const auto add = [&](const std::string& name, std::optional<std::size_t> node) {
    if (!sources.emplace(name, node).second) {
      throw InputError("the tensor \"{}\" is defined twice", name);
    }
  };
  for (const GraphInput& input : graph.inputs) add(input.name, std::nullopt);
  for (std::size_t node = 0; node < graph.nodes.size(); ++node) {
    for (const std::string& name : graph.nodes[node].outputs) {
      if (!name.empty()) add(name, node);
    }
  }
  return sources;
}

/// The tensors that the outputs depend on, and they themselves.
std::set<std::string> find_needed(const Graph& graph, const Sources& sources) {
  std::set<std::string> needed;
  std::vector<std::size_t> waiting;
  const auto need = [&](const std::string& name, const Node* reader) {
    const auto source = sources.find(name);
    if (source == sources.end()) {
      throw InputError("{} needs the tensor \"{}\", which nothing gives",
                       reader != nullptr ? reader->describe() : "an output", name);
    }
    const std::optional<std::size_t> node = source->second;
    if (needed.insert(name).second && node) waiting.push_back(*node);
  };
  for (const std::string& name : graph.outputs) need(name, nullptr);
  while (!waiting.empty()) {
    const Node& node = graph.nodes[waiting.back()];
    waiting.pop_back();
    for (const std::string& name : node.inputs) {
      if (!name.empty()) need(name, &node);
    }
  }
  return needed;
}

}  // namespace

std::string Node::describe() const {
  return fmt::format("node \"{}\" ({})", name, op);
}

void Node::refuse_attribute(const std::string& attribute, const char* fault) {
  throw InputError("the attribute {} {}", attribute, fault);
}

std::optional<ElementType> element_type_of(std::int64_t data_type) {
  if (data_type == kBooleanDataType) return ElementType::u8;
  return parse_element_type(data_type_name(data_type));
}

std::string data_type_name(std::int64_t data_type) {
  if (data_type < 0 || data_type >= std::ssize(kDataTypeNames)) {
    return fmt::format("type {}", data_type);
  }
  return kDataTypeNames.at(data_type);
}

void order_nodes(Graph& graph) {
  if (graph.outputs.empty()) throw InputError("the graph has no outputs");
  const Sources sources = find_sources(graph);
  const std::set<std::string> needed = find_needed(graph, sources);

  std::vector<std::vector<std::size_t>> readers(graph.nodes.size());
  std::vector<std::size_t> missing(graph.nodes.size());
  // A set, so that a file that is already in order keeps it.
  std::set<std::size_t> ready;
  for (std::size_t place = 0; place < graph.nodes.size(); ++place) {
    Node& node = graph.nodes[place];
    for (std::string& name : node.outputs) {
      if (!needed.contains(name)) name.clear();
    }
    while (!node.outputs.empty() && node.outputs.back().empty()) node.outputs.pop_back();
    if (node.outputs.empty()) continue;
    for (const std::string& name : node.inputs) {
      if (const auto source = name.empty() ? std::nullopt : sources.at(name)) {
        readers[*source].push_back(place);
        ++missing[place];
      }
    }
    if (missing[place] == 0) ready.insert(place);
  }

  std::vector<Node> ordered;
  while (!ready.empty()) {
    const std::size_t place = ready.extract(ready.begin()).value();
    ordered.push_back(std::move(graph.nodes[place]));
    for (const std::size_t reader : readers[place]) {
      if (--missing[reader] == 0) ready.insert(reader);
    }
  }
  for (std::size_t place = 0; place < missing.size(); ++place) {
    if (missing[place] > 0) {
      throw InputError("the graph has a cycle, on which {} waits", graph.nodes[place].describe());
    }
  }
  graph.nodes = std::move(ordered);
}

}  // namespace cltune::importer
