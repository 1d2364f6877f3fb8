#pragma once

#include <vector>

#include "results/store.hpp"
#include "tuner/estimate/estimator.hpp"
#include "tuner/sweep/fpga_designs.hpp"

namespace cltune {

/// A board's space as the model and the stored reports see it. Nothing is built or run.
struct BoardSurvey {
  Counts counts;
  /// Those that fit, the best first; then the others, the smallest first.
  std::vector<Design> designs;
  /// The front of speed against area, as positions in `designs`.
  std::vector<std::size_t> front;
};

[[nodiscard]] BoardSurvey survey_board(const Space& space, const Board& board,
                                       const std::vector<Setting>& settings, const Store& store);

/// A device's space by what the store knows of the device and of the case.
struct DeviceSurvey {
  struct Entry {
    Config config;
    Estimate estimate;
    /// Empty if it is not pruned.
    std::string pruned_by;
  };

  Counts counts;
  /// The survivors that are expected to be the fastest, and after them the pruned.
  std::vector<Entry> entries;
  /// Without the device's rates there is no roofline.
  bool has_rates = false;
};

/// Gives at most `most` entries.
[[nodiscard]] DeviceSurvey survey_device(const Space& space, const std::vector<Setting>& settings,
                                         const Store& store, std::size_t most);

}  // namespace cltune
