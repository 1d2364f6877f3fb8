#pragma once

#include <cstddef>
#include <vector>

namespace cltune {

/// Whole rows in proportion to the weights, of which one must be positive. They add up to `rows`.
[[nodiscard]] std::vector<std::size_t> apportion(const std::vector<double>& weights,
                                                 std::size_t rows);

/// A device's time for a band, transfers included.
struct RowModel {
  double fixed_ms = 0;
  double row_ms = 0;

  /// Through a short band's time and a longer one's. Noise never makes a term negative.
  [[nodiscard]] static RowModel fit(std::size_t few_rows, double few_ms, std::size_t rows,
                                    double time_ms);
};

/// The rows with which all devices end together. One that could not start by then gets none.
[[nodiscard]] std::vector<std::size_t> balance(const std::vector<RowModel>& models,
                                               std::size_t rows);

}  // namespace cltune
