#include "tuner/fpga/report.hpp"

#include <array>
#include <cmath>

#include "tuner/fpga/report_formats.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"

namespace cltune {

std::string_view name_of(Report::Kind kind) {
  static constexpr std::array kNames{"estimate", "fitted",      "fitted-kernels",
                                     "clock",    "placeholder", "failed"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(CompileFailure failure) {
  static constexpr std::array kNames{"does_not_fit", "failed_timing", "compiler_error",
                                     "machine_fault"};
  return kNames.at(static_cast<std::size_t>(failure));
}

Report parse_report(std::string_view text) {
  using namespace report_formats;
  if (trim(text).empty()) throw UnknownReport("it is empty");
  const Text lines(text);
  // A failed compile's log can hold an estimate or a clock too, so failure is looked for first.
  for (const auto reader : {read_intel_json, read_hls_xml, read_failed_log, read_quartus_text,
                            read_aoc_table, read_hls_text, read_hls_summary, read_system_estimate,
                            read_kernel_utilisation, read_xclbin_info, read_link_log}) {
    std::optional<Report> report = reader(lines);
    if (!report) continue;
    for (std::optional<double>* mhz : {&report->figures.fmax_mhz, &report->clock_mhz}) {
      if (!*mhz) continue;
      *mhz = std::round(**mhz * 100) / 100;
      if (!std::isnormal(**mhz)) fail_for_lack_of("a frequency above zero");
    }
    return *report;
  }
  throw UnknownReport(
      "it is not a known FPGA report, or is truncated before its figures\n"
      "from aoc, try acl_quartus_report.txt, summary.json, area.json or quartus.json\n"
      "from v++, try system_estimate_*.xtxt, *_csynth.rpt, *kernel_util_routed.rpt or "
      "*.xclbin.info");
}

Report read_report(const std::filesystem::path& path) {
  const std::string text = read_text_file(path, kMaxReportBytes);
  try {
    return parse_report(text);
  } catch (const UnknownReport& error) {
    throw UnknownReport("{}: {}", path.string(), error.what());
  } catch (const InputError& error) {
    throw InputError("{}: {}", path.string(), error.what());
  }
}

FpgaFigures on_board(const Report& report, const Board& board) {
  FpgaFigures figures = report.figures;
  if (report.clock_mhz) figures.fmax_mhz = report.clock_mhz;
  if (figures.logic && report.logic_unit == "ALUT") *figures.logic /= 2;
  if (figures.ram_blocks && report.ram_in_tiles) *figures.ram_blocks *= 2;
  if (figures.dsps) *figures.dsps += report.packed_dsps;
  if (report.dsps_in_doubt) figures.dsps.reset();

  // Intel's estimates count the shell. No report of AMD's, the ones in LUTs, does.
  const bool lacks_shell =
      report.kind == Report::Kind::fitted_kernels || report.logic_unit == "LUT";
  for (const FpgaFigure& resource : kFpgaResources) {
    std::optional<double>& amount = figures.*resource.member;
    if (!amount) continue;
    if (lacks_shell) *amount += (board.shell.*resource.member).value_or(0);
    if (report.logic_unit == "percent") {
      const std::optional<double>& capacity = board.capacity.*resource.member;
      amount = capacity ? std::optional(*amount * *capacity / 100) : std::nullopt;
    }
  }
  return figures;
}

}  // namespace cltune
