#pragma once

#include "tuner/estimate/board.hpp"
#include "tuner/space/hardware.hpp"

namespace cltune {

/// All six figures of a design, from its counts alone.
[[nodiscard]] FpgaFigures model_design(const Hardware& hardware, const Board& board);

struct ModelledTime {
  double time_ms = 0;
  /// Whether memory, not the pipeline's rate, sets it.
  bool memory_bound = false;
};

/// The design's time at a given clock: never less than its cycles or its traffic allow.
[[nodiscard]] ModelledTime model_time(const Hardware& hardware, const Board& board,
                                      double fmax_mhz);

/// The time that the pipeline and the memory would take with no stall and at full bandwidth.
[[nodiscard]] double least_time_ms(const Hardware& hardware, const Board& board, double fmax_mhz);

/// For each figure, the factor by which model_design() may be off either way: 1.3 means that the
/// truth is usually between value / 1.3 and value * 1.3.
[[nodiscard]] FpgaFigures untrained_error();

}  // namespace cltune
