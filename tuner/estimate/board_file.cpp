#include "tuner/estimate/board_file.hpp"

#include <algorithm>

#include "tuner/estimate/board_figures.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/hash.hpp"
#include "tuner/support/json_document.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

void read_board_figure(const JsonNode& node, const BoardFigure& figure) {
  const double value = node.as_real();
  if (value < figure.least || value > figure.most) {
    node.fail(fmt::format("must be from {} to {}, not {}", figure.least, figure.most, value));
  }
  *figure.value = value;
}

/// Reads the figures whose paths start with `prefix` from the object that stands for it.
void read_board_section(const JsonNode& node, const std::string& prefix,
                        const std::vector<BoardFigure>& figures, bool inherits,
                        std::vector<std::string> allowed = {}) {
  std::vector<std::pair<std::string, const BoardFigure*>> keys;
  for (const BoardFigure& figure : figures) {
    if (!figure.path.starts_with(prefix)) continue;
    const std::string rest = figure.path.substr(prefix.size());
    const std::string key = rest.substr(0, rest.find('.'));
    if (std::ranges::find(allowed, key) != allowed.end()) continue;
    allowed.push_back(key);
    keys.emplace_back(key, &figure);
  }
  node.allow_only(allowed);
  for (const auto& [key, figure] : keys) {
    const JsonNode* member = node.find(key);
    if (member == nullptr) {
      if (inherits || !figure->required) continue;
      node.fail(
          fmt::format(R"("{}" is missing; give it, or name a built-in board as "like")", key));
    }
    if (figure->path == prefix + key) {
      read_board_figure(*member, *figure);
    } else {
      read_board_section(*member, prefix + key + ".", figures, inherits);
    }
  }
}

std::string read_board_text(const JsonNode& node) {
  const std::string_view text = trim(node.as_string());
  if (text.empty()) node.fail("cannot be empty");
  return std::string(text);
}

std::string read_board_vendor(const JsonNode& node) {
  const std::string vendor = to_lower(read_board_text(node));
  if (vendor == "intel" || vendor == "altera") return "intel";
  if (vendor == "xilinx" || vendor == "amd") return "xilinx";
  node.fail(fmt::format(R"(must be "intel" or "xilinx", not "{}")", node.as_string()));
}

std::string read_logic_unit(const JsonNode& node) {
  std::string unit = to_upper(read_board_text(node));
  if (unit != "ALM" && unit != "LUT") {
    node.fail(fmt::format(R"(must be "ALM" or "LUT", not "{}")", node.as_string()));
  }
  return unit;
}

void read_board_names(const JsonNode& root, bool inherits, Board& board) {
  const JsonNode* name = root.find("name");
  board.name = name != nullptr ? read_board_text(*name) : board.id;
  if (!inherits || root.find("vendor") != nullptr) {
    board.vendor = read_board_vendor(root.at("vendor"));
  }
  if (!inherits || root.find("logic_unit") != nullptr) {
    board.logic_unit = read_logic_unit(root.at("logic_unit"));
  }
  const JsonNode* packages = root.find("packages");
  // Another chip must not be compiled with the packages of the one that it is like.
  if (packages != nullptr || root.find("capacity") != nullptr) board.packages.clear();
  if (packages == nullptr) return;
  for (const JsonNode& package : packages->as_array()) {
    board.packages.push_back(read_board_text(package));
  }
}

/// Figures that are possible alone may not be together, above all when some are inherited.
void check_board(const JsonNode& root, const Board& board) {
  const FpgaFigures usable = board.usable();
  for (const auto& [name, member] : kFpgaResources) {
    const double shell = (board.shell.*member).value_or(0);
    const double most = (usable.*member).value_or(0);
    if (shell < most) continue;
    root.fail(
        fmt::format("shell.{0} ({1}) leaves no room: capacity.{0} is {2}, of which {3} is usable",
                    name, shell, (board.capacity.*member).value_or(0), most));
  }
  if (board.fmax_full_mhz > board.fmax_empty_mhz) {
    root.fail(fmt::format("fmax_mhz.full ({}) cannot be above fmax_mhz.empty ({})",
                          board.fmax_full_mhz, board.fmax_empty_mhz));
  }
}

Board inherited_board(const JsonNode& like, BoardFinder find_builtin) {
  const std::string name = read_board_text(like);
  try {
    return find_builtin(name);
  } catch (const InputError& error) {
    like.fail(error.what());
  }
}

}  // namespace

Board parse_board(std::string_view text, const std::filesystem::path& path,
                  BoardFinder find_builtin) {
  const JsonNode root = JsonNode::parse(text, path.string());
  const JsonNode* like = root.find("like");
  const bool inherits = like != nullptr;
  Board board = inherits ? inherited_board(*like, find_builtin) : Board{};
  board.id = path.stem().string();

  const std::vector<BoardFigure> figures = figures_of_board(board);
  read_board_section(root, "", figures, inherits,
                     {"like", "name", "vendor", "logic_unit", "packages", "sources"});
  read_board_names(root, inherits, board);
  check_board(root, board);

  std::string identity = board.vendor + " " + board.logic_unit;
  for (const BoardFigure& figure : figures) {
    if (figure.path.starts_with("compile.")) continue;
    identity += fmt::format(" {}={}", figure.path, *figure.value);
  }
  board.fingerprint = fingerprint(identity);
  return board;
}

}  // namespace cltune
