#pragma once

#include "tuner/onnx/graph.hpp"
#include "tuner/onnx/model.hpp"

namespace cltune::importer {

/// The input's shape in this network: that of its data, or else the declared one with the options
/// applied. Throws InputError.
[[nodiscard]] Shape input_shape(const GraphInput& input, const LoweringOptions& options);

}  // namespace cltune::importer
