#pragma once

#include "tuner/sweep/fpga_case.hpp"

namespace cltune {

/// The figures of a design as users see them. Resources that the compiler has estimated are shown
/// as it gave them, and the corrected ones make their range.
[[nodiscard]] FpgaSummary summarise(const Design& design, const Board& board);

/// The best design among those that got the furthest, or a result without a winner. The winner's
/// bitstream is left for the caller.
[[nodiscard]] Result conclude(FpgaCase& fpga_case, const FpgaSetup& setup);

/// Why the case has no winner.
[[nodiscard]] std::string explain_no_design(const FpgaCase& fpga_case, const Board& board);

}  // namespace cltune
