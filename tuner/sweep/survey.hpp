#pragma once

#include <vector>

#include "results/store.hpp"
#include "tuner/estimate/limits.hpp"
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

/// A device's space, pruned by the limits that are known of it.
[[nodiscard]] Counts survey_device(const Space& space, const std::vector<Setting>& settings,
                                   const Store& store);

}  // namespace cltune
