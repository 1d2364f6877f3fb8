#pragma once

#include <vector>

#include "tuner/support/array.hpp"

namespace cltune {

/// The median of the finite magnitudes other than 0, which a few huge markers do not move.
[[nodiscard]] double typical_magnitude(std::vector<double> values);

struct LargestError {
  /// As a share of the largest finite magnitude among the precise values. It is infinite where
  /// only one of the two is finite.
  double error = 0;
  std::size_t place = 0;
};

[[nodiscard]] LargestError largest_error(const Array& got, const Array& precise);

}  // namespace cltune
