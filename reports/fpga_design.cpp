#include "reports/fpga_design.hpp"

#include <algorithm>
#include <sstream>

#include "tuner/fpga/compile_flow.hpp"
#include "tuner/support/shell.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

/// Reads what FpgaSetup::target() wrote. The platform is "model" or "[card's platform, ]package
/// [, seed N][, flags]", and the driver "[card's driver, ][compiler version, ]board file X".
void read_compile_settings(const Target& target, Toolchain& toolchain, CompileRequest& request) {
  const std::vector<std::string> driver = split(target.driver, ',');
  const std::string compiler = toolchain.name + " ";
  for (const std::string& piece : driver) {
    if (piece.starts_with(compiler)) toolchain.version = piece.substr(compiler.size());
  }
  if (target.platform == "model") return;
  std::vector<std::string> pieces;
  for (std::size_t start = 0; start <= target.platform.size();) {
    const std::size_t end = std::min(target.platform.find(", ", start), target.platform.size());
    pieces.push_back(target.platform.substr(start, end - start));
    start = end + 2;
  }
  const bool had_card = driver.size() > 1 && !driver.front().starts_with(compiler);
  auto piece = pieces.begin() + (had_card && pieces.size() > 1 ? 1 : 0);
  request.package = *piece++;
  if (piece != pieces.end() && piece->starts_with("seed ")) {
    if (const auto seed = parse_integer(piece++->substr(5))) request.seed = static_cast<int>(*seed);
  }
  request.flags.assign(piece, pieces.end());
}

std::vector<std::string> packages_of_board(const std::string& name) {
  for (const Board& board : builtin_boards()) {
    if (board.name == name) return board.packages;
  }
  return {};
}

}  // namespace

ExportedDesign exported_design(const Space& space, ConfigView config, const std::string& stem) {
  const Target& target = space.target();
  const Plan plan = plan_of(space, config);
  const bool is_intel = target.vendor == "intel";
  Toolchain toolchain{.vendor = target.vendor, .name = is_intel ? "aoc" : "v++"};
  CompileRequest request{.stage = CompileStage::full};
  read_compile_settings(target, toolchain, request);
  if (space.problem().hardware) {
    request.copies =
        static_cast<int>(space.problem().hardware->copies.evaluate_real(space.slots_of(config)));
  }
  std::istringstream words(plan.program.options);
  for (std::string word; words >> word;) request.options.push_back(word);
  for (const Launch& launch : plan.launches) request.kernels.push_back(launch.kernel);

  ExportedDesign design{
      .cards = {request.package}, .source_file = stem + ".cl", .source = plan.program.text()};
  if (request.package.empty()) {
    design.cards = packages_of_board(target.name);
    request.package = design.cards.empty() ? "YOUR_BOARD" : design.cards.front();
  }
  const CompileFlow flow = is_intel ? intel_flow(request, toolchain) : amd_flow(request, toolchain);
  design.bitstream_file = stem + flow.bitstream.extension().string();
  std::vector<std::string> commands;
  commands.reserve(flow.commands.size());
  for (std::vector<std::string> command : flow.commands) {
    for (std::string& word : command) {
      word = shell_word(word == kDesignSource             ? design.source_file
                        : word == flow.bitstream.string() ? design.bitstream_file
                                                          : word);
    }
    commands.push_back(join(command, " "));
  }
  design.command = join(commands, " && ");
  return design;
}

}  // namespace cltune
