#include "tuner/estimate/board.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "tuner/estimate/board_file.hpp"
#include "tuner/support/embedded.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/json_document.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

constexpr std::size_t kMostBoardBytes = 1 << 20;
constexpr std::string_view kDefaultBoard = "arria10";
/// The compilers build for whatever size a kernel requires; this is a bound on what is sensible.
constexpr std::int64_t kLargestFpgaWorkGroup = 4096;
constexpr std::int64_t kFpgaConstantBytes = 65536;

std::string bare_board_name(std::string_view name) {
  std::string bare = to_lower(name);
  std::erase_if(bare, [](char letter) { return letter == ' ' || letter == '-' || letter == '_'; });
  return bare;
}

/// A built-in board's file, and what it answers to.
struct ListedBoard {
  std::filesystem::path path;
  std::string_view text;
  std::string id;
  std::string name;
};

std::vector<ListedBoard> listed_boards() {
  std::vector<ListedBoard> boards;
  for (const auto& [name, text] : embedded_files()) {
    if (!name.starts_with("spaces/boards/")) continue;
    const std::filesystem::path path = name;
    boards.push_back({path, text, path.stem().string(),
                      JsonNode::parse(text, path.string()).at("name").as_string()});
  }
  return boards;
}

Board find_builtin_board(const std::string& name) {
  const std::string wanted = bare_board_name(name);
  const std::vector<ListedBoard> boards = listed_boards();
  const ListedBoard* found = nullptr;
  std::vector<std::string> ids;
  std::vector<std::string> matches;
  for (const ListedBoard& board : boards) {
    if (board.id == wanted) return parse_board(board.text, board.path, find_builtin_board);
    ids.push_back(board.id);
    if (contains_ignoring_case(board.id, wanted) ||
        contains_ignoring_case(bare_board_name(board.name), wanted)) {
      found = &board;
      matches.push_back(fmt::format("{} ({})", board.id, board.name));
    }
  }
  if (found == nullptr) throw InputError("unknown board \"{}\"{}", name, suggest(name, ids));
  if (matches.size() > 1) {
    throw InputError("board \"{}\" is ambiguous: it could be {}", name, join(matches, " or "));
  }
  return parse_board(found->text, found->path, find_builtin_board);
}

}  // namespace

FpgaFigures Board::usable() const {
  FpgaFigures most;
  for (const FpgaFigure& resource : kFpgaResources) {
    most.*resource.member = std::floor((capacity.*resource.member).value_or(0) *
                                       (usable_share.*resource.member).value_or(1));
  }
  return most;
}

Target Board::target() const {
  Target described;
  described.name = name;
  described.type = "fpga";
  described.vendor = vendor;
  described.runtime = vendor;
  described.clock_mhz = std::llround(fmax_empty_mhz);
  described.max_work_group = kLargestFpgaWorkGroup;
  described.max_work_items.assign(3, kLargestFpgaWorkGroup);
  const double free_blocks = capacity.ram_blocks.value_or(0) - shell.ram_blocks.value_or(0);
  described.local_bytes = std::llround(free_blocks * fabric.ram_width_bits * fabric.ram_depth / 8);
  described.constant_bytes = kFpgaConstantBytes;
  described.global_bytes = std::llround(std::ldexp(memory_gibibytes, 30));
  described.max_buffer_bytes = std::llround(std::ldexp(memory_gibibytes, 30) *
                                            std::min(1.0, interleaved_banks / memory_banks));
  described.fp16 = true;
  described.fp64 = true;
  return described;
}

std::vector<Board> builtin_boards() {
  const std::vector<ListedBoard> listed = listed_boards();
  std::vector<Board> boards;
  boards.reserve(listed.size());
  for (const ListedBoard& board : listed) {
    boards.push_back(parse_board(board.text, board.path, find_builtin_board));
  }
  return boards;
}

Board load_board(const std::string& name_or_path) {
  if (name_or_path.empty()) return find_builtin_board(std::string(kDefaultBoard));
  const std::filesystem::path path = name_or_path;
  std::error_code ignored;
  if (path.has_extension() || path.has_parent_path() ||
      std::filesystem::is_regular_file(path, ignored)) {
    return parse_board(read_text_file(path, kMostBoardBytes), path, find_builtin_board);
  }
  return find_builtin_board(name_or_path);
}

}  // namespace cltune
