#pragma once

#include "tuner/onnx/graph.hpp"
#include "tuner/onnx/model.hpp"

namespace cltune::importer {

/// Lowers a graph that is in order and supported, in one pass: each node is folded, fused into an
/// earlier layer, or made a layer. Throws InputError.
[[nodiscard]] Network lower_graph(const Graph& graph, const LoweringOptions& options);

}  // namespace cltune::importer
