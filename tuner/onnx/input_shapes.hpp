#pragma once

#include <set>

#include "tuner/onnx/graph.hpp"
#include "tuner/onnx/model.hpp"

namespace cltune::importer {

/// By input name.
using InputShapes = std::map<std::string, Shape>;

/// Each input's shape in this network: that of its data, or else the declared one with the options
/// applied. Those in `constants` carry no batch and are no images. Throws InputError.
[[nodiscard]] InputShapes input_shapes(const Graph& graph, const LoweringOptions& options,
                                       const std::set<std::string>& constants);

}  // namespace cltune::importer
