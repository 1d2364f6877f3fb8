#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "tuner/onnx/network.hpp"
#include "tuner/onnx/operand.hpp"

namespace cltune::importer {

/// Case values by field, as `--set` would take them.
using Settings = std::map<std::string, std::string>;
using Bindings = std::map<std::string, std::size_t>;

/// An extent's value, from sides that have the slowest first.
[[nodiscard]] std::string extent_text(Shape sides);

/// A layer that later nodes may still be fused into.
struct Step {
  Layer layer;
  Settings settings;
  /// Steps run in the order of these.
  std::size_t position = 0;
  /// The last node that it stands for.
  const Node* node = nullptr;
  /// Constant weights, one filter after another. They are copied once at most, at the end.
  std::optional<Operand> weights;
  /// By filter; empty unless it is a convolution or a product.
  std::vector<double> scale;
  std::vector<double> bias;
};

/// Collects a network's tensors and layers. Its functions throw InputError.
class Builder {
 public:
  /// Constants of more than `most_bytes` in all are refused instead of computed.
  Builder(ElementType precision, std::size_t most_bytes);

  [[nodiscard]] ElementType precision() const { return network_.precision; }
  /// What layers store for tensors of one of the graph's types.
  [[nodiscard]] ElementType working_type(ElementType type) const;
  [[nodiscard]] ElementType stored_type(const Operand& operand) const;
  [[nodiscard]] const Tensor& tensor(std::size_t place) const { return network_.tensors[place]; }

  /// The steps that follow stand for this node, which must outlive the builder's use.
  void begin(const Node& node) { node_ = &node; }
  void note(const std::string& text);
  /// Counts an array that is about to be made on the host.
  void spend(std::int64_t count, ElementType type);

  [[nodiscard]] Operand add_input(const std::string& name, ElementType type, const Shape& shape);
  /// `tensor` has the output's type and order.
  void add_output(const std::string& name, std::size_t tensor, const Shape& shape);
  [[nodiscard]] std::size_t add_tensor(const std::string& name, ElementType type,
                                       const Shape& shape);
  [[nodiscard]] std::size_t add_constant(const Constant& constant);
  /// Whether a layer writes it, and it is not yet an output.
  [[nodiscard]] bool can_be_output(std::size_t tensor) const;

  /// Appends a layer, and gives its dense `output`, stored as `stored`. One that only moves data
  /// for the sake of another says so with `is_layout`.
  Operand add_step(const std::string& problem, Settings settings, Bindings bindings,
                   const Shape& shape, ElementType stored, bool is_layout = false);
  /// The step that writes the operand, if it may be changed; else null.
  [[nodiscard]] Step* open_step(const Operand& operand);
  /// Records that the step now also stands for the current node.
  void absorb(Step& step);
  void move_to_end(Step& step) { step.position = next_position_++; }

  /// The constant's elements in order, as `type`; shared with it if they already are.
  [[nodiscard]] Constant values(const Operand& constant, ElementType type);
  /// The same for a layer to read, so one that is too large for fp16 is refused.
  [[nodiscard]] Constant stored_values(const Operand& constant, ElementType type);
  [[nodiscard]] std::vector<double> reals(const Operand& constant);
  [[nodiscard]] Integers integers(const Operand& constant);

  /// Tensors that are rearranged copies of others, by a description of the view.
  [[nodiscard]] std::map<std::string, std::size_t>& copies() { return copies_; }

  [[nodiscard]] Network finish();

 private:
  void add_weights(Step& step);

  Network network_;
  std::deque<Step> steps_;
  std::map<std::size_t, Step*> writers_;
  /// The tensors that some step reads.
  std::set<std::size_t> read_;
  std::map<std::string, std::size_t> copies_;
  std::map<std::string, std::size_t> name_counts_;
  const Node* node_ = nullptr;
  std::size_t next_position_ = 0;
  std::size_t bytes_left_;
};

}  // namespace cltune::importer
