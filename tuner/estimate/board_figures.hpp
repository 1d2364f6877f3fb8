#pragma once

#include <string>
#include <vector>

#include "tuner/estimate/board.hpp"

namespace cltune {

/// A number in a board file, and where it goes.
struct BoardFigure {
  /// "memory.banks".
  std::string path;
  double* value = nullptr;
  double least = 0;
  double most = 0;
  /// Whether a file without "like" must give it.
  bool required = true;
};

/// Every number of the board. The pointers are into `board`.
[[nodiscard]] std::vector<BoardFigure> figures_of_board(Board& board);

}  // namespace cltune
