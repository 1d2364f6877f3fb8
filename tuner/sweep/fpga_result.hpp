#pragma once

#include "tuner/sweep/energy_gauge.hpp"
#include "tuner/sweep/fpga_case.hpp"

namespace cltune {

/// The figures of a design as users see them. Resources that the compiler has estimated are shown
/// as it gave them, and the corrected ones make their range.
[[nodiscard]] FpgaSummary summarise(const Design& design, const Board& board);

/// The best design among those that got the furthest, or a result without a winner. The winner's
/// bitstream is left for the caller. Only designs that the gauge has measured compete in energy.
[[nodiscard]] Result conclude(FpgaCase& fpga_case, const FpgaSetup& setup, Objective objective,
                              const EnergyGauge* gauge);

/// Why the case has no winner.
[[nodiscard]] std::string explain_no_design(const FpgaCase& fpga_case, const Board& board);

}  // namespace cltune
