#pragma once

#include <vector>

#include "tuner/onnx/graph.hpp"

namespace cltune::importer {

/// The view's elements, in order.
[[nodiscard]] Array gathered(const Array& source, const View& view);

/// As ONNX's Cast: reals are cut to integers towards zero. Quick between fp16 and fp32.
[[nodiscard]] Array cast_to(const Array& source, ElementType type);

/// Multiplies each of `factors.size()` equal parts of floating-point weights by its factor.
[[nodiscard]] Array scaled_rows(const Array& source, const std::vector<double>& factors,
                                ElementType type);

}  // namespace cltune::importer
