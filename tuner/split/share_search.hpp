#pragma once

#include <vector>

#include "results/split_result.hpp"
#include "tuner/split/bands.hpp"

namespace cltune {

/// One division's samples. Sample i of every division in a comparison is from the same round.
struct JobSamples {
  std::vector<double> time_ms;
  /// Empty unless it was metered.
  std::vector<double> energy_mj;
};

/// Runs whole jobs. Throws Error if a device fails.
class SplitBench {
 public:
  enum class Stage : std::uint8_t { searching, confirming };

  virtual ~SplitBench() = default;

  /// Fresh samples, taken in turns.
  [[nodiscard]] virtual std::vector<JobSamples> compare(const std::vector<Division>& divisions,
                                                        Stage stage, bool is_metered) = 0;
  /// Throws Error unless all give the first one's outputs.
  virtual void verify(const std::vector<Division>& divisions) = 0;
  [[nodiscard]] virtual bool is_search_time_up() const = 0;
};

/// Finds the best way to share two rows or more, and holds it against each device alone. `leaders`
/// has each device's configs, its winner first. Only what is measured is filled in.
[[nodiscard]] SplitResult search_shares(SplitBench& bench, std::size_t rows,
                                        const std::vector<std::vector<NamedValues>>& leaders,
                                        Objective objective);

}  // namespace cltune
