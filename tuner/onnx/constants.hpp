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

/// Throws InputError if a finite element of `source` has become infinite in `result`, which is it
/// in another type, perhaps scaled as by scaled_rows.
void check_fits_fp16(const Array& source, const Array& result,
                     const std::vector<double>& factors = {1});

}  // namespace cltune::importer
