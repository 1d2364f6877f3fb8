#pragma once

#include <vector>

namespace cltune {

/// The samples must not be empty.
[[nodiscard]] double median(std::vector<double> samples);

struct Interval {
  double low = 0;
  double high = 0;
};

/// A 95% confidence interval for the median, from order statistics, so it assumes no distribution.
/// Fewer than six samples cannot reach 95%, and give their range.
[[nodiscard]] Interval median_interval(std::vector<double> samples, double confidence = 0.95);

/// Which series is the fastest, where sample i of each was taken in the same round. Each sample is
/// taken relative to its round, so that a slow spell of the machine cancels out.
[[nodiscard]] std::size_t fastest_series(const std::vector<std::vector<double>>& series);

/// Whether the rounds so far rule out that another series is over 2% faster than the fastest.
[[nodiscard]] bool has_clear_winner(const std::vector<std::vector<double>>& series);

}  // namespace cltune
