#pragma once

#include "tuner/estimate/board.hpp"
#include "tuner/space/hardware.hpp"

namespace cltune {

struct BuiltDesign {
  /// All copies and their interconnect, without the shell.
  FpgaArea area;
  /// Whether some RAM runs at twice the kernel's clock, which caps that clock.
  bool double_pumped = false;
};

/// What the board's compiler is expected to build from the counts.
[[nodiscard]] BuiltDesign build_design(const Hardware& hardware, const Board& board);

}  // namespace cltune
