#pragma once

#include <optional>
#include <vector>

namespace cltune {

/// Turns times into the scores that the model learns: the best time over the time, to a power.
/// That spends the range from 0 to 1 on the fast configs, however slow the slowest are.
class ScoreScale {
 public:
  ScoreScale() = default;
  /// Of the times of the trials that worked, ascending.
  ScoreScale(const std::vector<double>& times, double power);

  /// The slowest trials and the failures all get one low score. How bad they are is of no use, and
  /// a cliff next to the best configs would make the model shy of them.
  [[nodiscard]] double score(std::optional<double> time) const;

 private:
  double best_time_ = 1;
  double power_ = 1;
  double floor_ = 0;
};

/// The power that spreads these ascending times well, be they 10% or 100 times apart.
[[nodiscard]] double spreading_power(const std::vector<double>& times, bool has_priors);

}  // namespace cltune
