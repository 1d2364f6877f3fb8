#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tuner/onnx/view.hpp"
#include "tuner/support/array.hpp"

namespace cltune::importer {

using Constant = std::shared_ptr<const Array>;

/// An attribute that cannot be held here, such as a graph or a tensor of strings.
struct Unsupported {
  std::string what;
};

using Attribute = std::variant<Unsupported, std::int64_t, float, std::string, Integers,
                               std::vector<float>, Constant>;

struct Node {
  std::string name;
  /// With its domain before it, unless that is ONNX's own.
  std::string op;
  /// An empty name is an optional one that is left out.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::map<std::string, Attribute> attributes;

  [[nodiscard]] bool has(const std::string& attribute) const {
    return attributes.contains(attribute);
  }
  [[nodiscard]] bool has_input(std::size_t place) const {
    return place < inputs.size() && !inputs[place].empty();
  }
  [[nodiscard]] bool has_output(std::size_t place) const {
    return place < outputs.size() && !outputs[place].empty();
  }

  /// Throws InputError if it is of another kind, or is missing and has no fallback.
  template <typename Kind>
  [[nodiscard]] Kind get(const std::string& attribute,
                         const std::optional<Kind>& fallback = std::nullopt) const {
    const auto found = attributes.find(attribute);
    if (found == attributes.end() && fallback) return *fallback;
    if (found == attributes.end()) refuse_attribute(attribute, "is missing");
    if (const auto* value = std::get_if<Kind>(&found->second)) return *value;
    refuse_attribute(attribute, "is of the wrong kind");
  }
  [[nodiscard]] std::int64_t integer(const std::string& attribute, std::int64_t fallback) const {
    return get<std::int64_t>(attribute, fallback);
  }

  /// `node "conv1" (Conv)`.
  [[nodiscard]] std::string describe() const;

 private:
  [[noreturn]] static void refuse_attribute(const std::string& attribute, const char* fault);
};

struct GraphInput {
  std::string name;
  ElementType type = ElementType::fp32;
  /// Absent if even the rank is open. An open side is negative.
  std::optional<Shape> shape;
};

/// A model as its file has it. Booleans are bytes.
struct Graph {
  std::int64_t opset = 0;
  std::vector<Node> nodes;
  std::map<std::string, Constant> initializers;
  /// Those that have no initializer.
  std::vector<GraphInput> inputs;
  std::vector<std::string> outputs;
  /// By output, as an input's is; empty if the model does not say.
  std::map<std::string, Shape> output_shapes;
  /// Inputs and initializers that cannot be held here, and what each is: "a sequence".
  std::map<std::string, std::string> unsupported;
  std::map<std::string, std::string> metadata;
};

/// By the numbers of TensorProto.DataType.
[[nodiscard]] std::optional<ElementType> element_type_of(std::int64_t data_type);
[[nodiscard]] std::string data_type_name(std::int64_t data_type);
constexpr std::int64_t kBooleanDataType = 9;

/// Drops the nodes and optional outputs that no output needs, and puts each node after those that
/// it reads from. Throws InputError for a cycle, and for a tensor with no source or with two.
void order_nodes(Graph& graph);

}  // namespace cltune::importer
