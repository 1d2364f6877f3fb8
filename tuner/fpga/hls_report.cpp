// The csynth reports of Vivado HLS and Vitis HLS. Each is of one compute unit.

#include <algorithm>
#include <pugixml.hpp>

#include "tuner/fpga/report_formats.hpp"
#include "tuner/support/text.hpp"

namespace cltune::report_formats {
namespace {

/// A module with no logic between its registers has a period of zero, and so no fmax.
Report hls_estimate(const std::string& format, const Fields& resources, double period_ns) {
  Report report{.format = format, .logic_unit = "LUT", .figures = resources.resources({"LUT"})};
  if (period_ns > 0) report.figures.fmax_mhz = 1000 / period_ns;
  return report;
}

}  // namespace

std::optional<Report> read_hls_xml(const Text& text) {
  if (!trim(text.whole).starts_with('<') || !mentions(text.whole, "<profile") ||
      !(mentions(text.whole, "<ReportVersion") || mentions(text.whole, "<AreaEstimates"))) {
    return std::nullopt;
  }
  pugi::xml_document document;
  if (!document.load_buffer(text.whole.data(), text.whole.size(), pugi::parse_default,
                            pugi::encoding_utf8)) {
    fail_for_lack_of("complete, valid XML");
  }
  const pugi::xml_node profile = document.child("profile");
  Fields resources;
  for (const pugi::xml_node node : profile.child("AreaEstimates").child("Resources")) {
    resources.add(node.name(), node.child_value());
  }
  const pugi::xml_node timing =
      profile.child("PerformanceEstimates").child("SummaryOfTimingAnalysis");
  return hls_estimate(
      "HLS csynth.xml", resources,
      number_in(timing.child_value("EstimatedClockPeriod"), "EstimatedClockPeriod"));
}

std::optional<Report> read_hls_text(const Text& text) {
  if (!text.has_line("== Vivado HLS Report") && !text.has_line("== Vitis HLS Report")) {
    return std::nullopt;
  }
  require_whole_last_line(text);
  const std::vector<Words> clocks = boxed_table(text, text.find("+ Timing"), "clocks");
  double period_ns = 0;
  for (std::size_t index = 1; index < clocks.size(); ++index) {
    period_ns = std::max(period_ns, table_row(clocks[0], clocks[index]).number({"Estimated"}));
  }
  const std::vector<Words> rows =
      boxed_table(text, text.find("== Utilization Estimates"), "utilisation estimates");
  for (const Words& row : rows) {
    if (row[0] == "Total")
      return hls_estimate("HLS csynth.rpt", table_row(rows[0], row), period_ns);
  }
  fail_for_lack_of("the row \"Total\"");
}

std::optional<Report> read_hls_summary(const Text& text) {
  if (!text.has_line("== Synthesis Summary Report")) return std::nullopt;
  require_whole_last_line(text);
  const std::vector<Words> rows =
      boxed_table(text, text.find("+ Performance & Resource Estimates"), "modules");
  // The headings take two lines, with the resources on the second. The top module is next.
  for (std::size_t index = 0; index + 1 < rows.size(); ++index) {
    if (std::ranges::count(rows[index], "LUT") == 0) continue;
    Words cells = rows[index + 1];
    std::replace(cells.begin(), cells.end(), std::string("-"), std::string("0"));
    return hls_estimate("HLS synthesis summary", table_row(rows[index], cells), 0);
  }
  fail_for_lack_of("the top module's resources");
}

}  // namespace cltune::report_formats
