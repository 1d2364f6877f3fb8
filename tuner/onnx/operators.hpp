#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tuner/onnx/builder.hpp"

namespace cltune::importer {

/// One node while it is lowered. Its functions throw InputError.
struct Call {
  Builder& builder;
  const Node& node;
  std::int64_t opset = 0;
  /// One for each of the node's inputs, with any padding still unwritten.
  std::vector<std::optional<Operand>> operands;

  [[nodiscard]] const Operand& lazy_input(std::size_t place) const;
  [[nodiscard]] Operand input(std::size_t place) const;
  [[nodiscard]] std::vector<Operand> inputs() const;
  [[nodiscard]] Operand constant(std::size_t place) const;
  /// A list that old operator sets give as an attribute and new ones as an input.
  [[nodiscard]] std::optional<Integers> list(const std::string& attribute, std::size_t place) const;
  /// For the layers that exist only in the network's precision.
  void require_floating(const Operand& operand) const;
};

using Results = std::vector<Operand>;

/// What is known of one of ONNX's operators.
struct Operator {
  std::string_view name;
  Results (*lower)(const Call&) = nullptr;
  std::size_t least_inputs = 1;
  std::size_t most_inputs = 1;
  /// Those that it understands, with spaces between.
  std::string_view attributes;
  /// The inputs whose values must be known before the network runs.
  std::vector<std::size_t> constant_inputs;
  /// What is unsupported about a node, as far as the file shows; empty if nothing is.
  std::string (*objection)(const Node&, const Graph&) = nullptr;
  std::size_t most_outputs = 1;
};

constexpr std::size_t kAnyNumber = static_cast<std::size_t>(-1);

// By family, each in its own file.
[[nodiscard]] std::vector<Operator> convolution_operators();
[[nodiscard]] std::vector<Operator> elementwise_operators();
[[nodiscard]] std::vector<Operator> matrix_operators();
[[nodiscard]] std::vector<Operator> movement_operators();
[[nodiscard]] std::vector<Operator> pooling_operators();
[[nodiscard]] std::vector<Operator> shape_operators();

/// Null if it is not supported.
[[nodiscard]] const Operator* find_operator(std::string_view name);

/// Throws one InputError that lists every node that is not supported, and why.
void check_support(const Graph& graph);

}  // namespace cltune::importer
