#pragma once

#include <filesystem>

#include "tuner/onnx/graph.hpp"

namespace cltune::importer {

// These throw InputError, and leave it to the caller to name the file.
[[nodiscard]] Graph read_graph(const std::filesystem::path& path);
[[nodiscard]] Array read_tensor(const std::filesystem::path& path);

}  // namespace cltune::importer
