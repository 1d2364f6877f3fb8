#pragma once

#include <map>
#include <set>
#include <string>

#include "tuner/onnx/operators.hpp"

namespace cltune::importer {

/// Each of a graph's tensors by name, as one lowering made it.
using Operands = std::map<std::string, Operand>;

/// Exporters write a fixed batch and image size into a graph's constants, so with others it may
/// still run, and mean something else. This compares each node with what it gave before one of the
/// two was changed. Its functions throw InputError.
class Override {
 public:
  /// `inputs` are those whose leading side goes from `declared` to `wanted`.
  [[nodiscard]] static Override of_batch(Operands before, std::set<std::string> inputs,
                                         std::int64_t declared, std::int64_t wanted);
  [[nodiscard]] static Override of_size(Operands before);

  /// Makes a Reshape follow the batch.
  void adapt(Call& call) const;
  void check(const Call& call, const Results& results);
  /// `declared` is empty if the model does not say.
  void check_output(const std::string& name, const Shape& shape, const Shape& declared) const;

 private:
  [[nodiscard]] bool is_of_batch() const { return declared_ != wanted_; }
  /// The shape that the tensor has if the items lie one after another.
  [[nodiscard]] Shape batched_shape(const std::string& name) const;
  /// Gives whether one of the node's constants has grown with the batch.
  [[nodiscard]] bool check_constants(const Call& call) const;
  [[noreturn]] void refuse(const std::string& cause) const;

  Operands before_;
  std::int64_t declared_ = 1;
  std::int64_t wanted_ = 1;
  /// The tensors that have a part for each item.
  std::set<std::string> batched_;
  /// The constants that come from a tensor's shape.
  std::set<std::string> measured_;
};

}  // namespace cltune::importer
