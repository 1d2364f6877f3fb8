#include <array>
#include <utility>

#include "tuner/fpga/compile_flow.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace fs = std::filesystem;
namespace {

constexpr const char* kAocFitReport = "design/acl_quartus_report.txt";
/// Best first. The table that aoc prints has only whole percentages.
constexpr std::array<const char*, 4> kAocEstimates{
    "design/reports/lib/json/summary.json", "design/reports/lib/json/area.json",
    "design/reports/resources/json/summary.ndjson", kCompileLog};

bool aoc_is_older(const Toolchain& toolchain, std::int64_t major, std::int64_t minor) {
  const std::vector<std::string> parts = split(split(toolchain.version, ' ').front(), '.');
  if (parts.size() < 2) return false;
  return std::pair(parse_integer(parts[0]).value_or(major),
                   parse_integer(parts[1]).value_or(minor)) < std::pair(major, minor);
}

FpgaFigures read_aoc_figures(const fs::path& folder, const CompileRequest& request,
                             const Board& board) {
  if (request.stage == CompileStage::full) {
    const FpgaFigures figures = read_resource_report(folder / kAocFitReport, board);
    if (!figures.fmax_mhz) throw Error("{} gives no clock", kAocFitReport);
    return figures;
  }
  std::string first_error;
  for (const char* report : kAocEstimates) {
    try {
      return read_resource_report(folder / report, board);
    } catch (const Error& error) {
      if (first_error.empty()) first_error = error.what();
    }
  }
  throw Error(first_error);
}

}  // namespace

CompileFlow intel_flow(const CompileRequest& request, const Toolchain& toolchain) {
  const bool full = request.stage == CompileStage::full;
  const bool two_dashes = aoc_is_older(toolchain, 17, 1);
  std::vector<std::string> command{toolchain.name};
  const auto add_setting = [&](const std::string& name, const std::string& value) {
    if (two_dashes) {
      command.insert(command.end(), {"--" + name, value});
    } else {
      command.push_back(fmt::format("-{}={}", name, value));
    }
  };
  if (!full) command.emplace_back(aoc_is_older(toolchain, 18, 0) ? "-c" : "-rtl");
  command.emplace_back(two_dashes ? "--report" : "-report");
  add_setting("board", request.package);
  if (full && request.seed) add_setting("seed", std::to_string(*request.seed));
  command.insert(command.end(), request.options.begin(), request.options.end());
  command.insert(command.end(), request.flags.begin(), request.flags.end());
  command.emplace_back(kDesignSource);

  CompileFlow flow{.reports = {kAocEstimates.begin(), kAocEstimates.end() - 1},
                   .logs = {"design/design.log", "design/quartus_sh_compile.log"},
                   .read_figures = read_aoc_figures};
  if (full) {
    flow.bitstream = "design.aocx";
    flow.reports.emplace_back(kAocFitReport);
    command.insert(command.end(), {"-o", flow.bitstream.string()});
  }
  flow.commands.push_back(std::move(command));
  return flow;
}

}  // namespace cltune
