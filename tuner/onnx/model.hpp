#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "tuner/onnx/network.hpp"

namespace cltune {

/// An input as the model declares it.
struct ModelInput {
  std::string name;
  ElementType type = ElementType::fp32;
  /// Empty where a side is left open.
  std::vector<std::optional<std::size_t>> shape;
};

/// The user's data for one of a model's inputs.
struct GivenTensor {
  /// What to call it in messages: its file.
  std::string label;
  Array array;
};

struct LoweringOptions {
  /// Empty takes the model's own.
  std::optional<ElementType> precision;
  /// For inputs without data. Either may also override a side that the model fixes, if the graph
  /// allows it. Open sides default to a batch of 1 and an image of 224 by 224.
  std::optional<std::size_t> batch;
  std::optional<std::pair<std::size_t, std::size_t>> width_and_height;
  /// By input name. Their shapes fix the open sides. One that a layer needs as a constant, such as
  /// weights or a shape, becomes one, and is then no port of the network.
  std::map<std::string, GivenTensor> given;
};

/// An ONNX file, read and checked.
class Model {
 public:
  /// Throws InputError, naming the file and the cause, if it is malformed or this build has no
  /// ONNX. Unsupported operators are all listed, by node.
  explicit Model(const std::filesystem::path& path);

  /// Those that have no initializer, in order.
  [[nodiscard]] std::vector<ModelInput> inputs() const;
  [[nodiscard]] std::map<std::string, std::string> metadata() const;

  /// Folds constants and batch norms, fuses, and lays images out channels last. Throws InputError.
  [[nodiscard]] Network lower(const LoweringOptions& options) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// Reads a serialised TensorProto (.pb), as ONNX's tests and model zoo have them. Throws
/// InputError.
[[nodiscard]] Array read_tensor_file(const std::filesystem::path& path);

}  // namespace cltune
