#pragma once

#include <filesystem>
#include <string_view>

#include "tuner/estimate/board.hpp"

namespace cltune {

/// Finds the built-in board that a file is "like". Throws InputError.
using BoardFinder = Board (*)(const std::string& name);

/// The board that a file describes (docs/fpga-boards.md). Throws InputError.
[[nodiscard]] Board parse_board(std::string_view text, const std::filesystem::path& path,
                                BoardFinder find_builtin);

}  // namespace cltune
