#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "results/network_result.hpp"
#include "tuner/onnx/model.hpp"

namespace cltune {

/// Tells which stored networks are of a model: by its layers, or by its file's name if there is no
/// such file.
class ModelMatch {
 public:
  /// Throws InputError if the file is there, and is no model that can be run.
  explicit ModelMatch(const std::filesystem::path& path);

  [[nodiscard]] bool operator()(const NetworkResult& network);

 private:
  std::string name_;
  std::optional<Model> model_;
  /// The model's key for each stored precision and input; empty where it cannot take those.
  std::map<std::pair<std::string, std::string>, std::string> keys_;
};

}  // namespace cltune
