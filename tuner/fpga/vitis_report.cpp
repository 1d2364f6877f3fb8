// What v++ and its predecessor xocc write around high-level synthesis and linking.

#include <algorithm>
#include <set>

#include "tuner/fpga/report_formats.hpp"
#include "tuner/support/text.hpp"

namespace cltune::report_formats {
namespace {

Words cells_between(std::string_view line, std::string_view gap) {
  Words cells;
  while (!line.empty()) {
    const std::size_t end = std::min(line.find(gap), line.size());
    cells.emplace_back(line.substr(0, end));
    line = trim(line.substr(end));
  }
  return cells;
}

/// The rows of every table with this title in a system estimate: headings, a rule, then rows up to
/// an empty line or another rule.
std::vector<Fields> estimate_rows(const Text& text, std::string_view title) {
  const Words& lines = text.lines;
  std::vector<Fields> rows;
  for (std::size_t index = text.find(title); index + 1 < lines.size();
       index = text.find(title, index)) {
    const Words headings = cells_between(lines[index + 1], "  ");
    for (index += 3; index < lines.size(); ++index) {
      if (lines[index].empty() || lines[index].starts_with('-')) break;
      rows.push_back(table_row(headings, cells_between(lines[index], " ")));
    }
    if (index >= lines.size() && !text.rest.starts_with('-')) {
      fail_for_lack_of(fmt::format("the end of \"{}\"", title));
    }
  }
  if (rows.empty()) fail_for_lack_of(fmt::format("\"{}\"", title));
  return rows;
}

Report clock_report(const std::string& format, double clock_mhz) {
  return {.kind = Report::Kind::clock, .format = format, .clock_mhz = clock_mhz};
}

}  // namespace

std::optional<Report> read_system_estimate(const Text& text) {
  if (!text.has_line("Area Information") &&
      !(text.has_line("Design Name:") && text.has_line("Target Clock:"))) {
    return std::nullopt;
  }
  Report report{.format = "v++ system estimate", .logic_unit = "LUT"};
  FpgaFigures& sum = report.figures;
  std::set<std::string> units;
  for (const Fields& row : estimate_rows(text, "Area Information")) {
    // A kernel's own row includes those of its sub-modules.
    if (row.at({"Module Name"}) != row.at({"Kernel Name"})) continue;
    units.insert(row.at({"Compute Unit"}));
    const FpgaFigures unit = row.resources({"LUT"});
    for (const FpgaFigure& resource : kFpgaResources) {
      sum.*resource.member = (sum.*resource.member).value_or(0) + *(unit.*resource.member);
    }
  }
  for (const Fields& row : estimate_rows(text, "Timing Information")) {
    const std::string unit = row.at({"Compute Unit"});
    if (!units.contains(unit)) fail_for_lack_of(fmt::format("the area of {}", unit));
    if (row.at({"Estimated Frequency"}) == "inf") continue;
    const double mhz = row.number({"Estimated Frequency"});
    sum.fmax_mhz = std::min(sum.fmax_mhz.value_or(mhz), mhz);
  }
  report.dsps_in_doubt = sum.dsps == 0;
  return report;
}

std::optional<Report> read_kernel_utilisation(const Text& text) {
  const std::size_t title = text.find("Accelerator Utilization Design Information");
  if (title == text.lines.size()) return std::nullopt;
  // The same table is written after synthesis, when nothing has been placed yet.
  const std::size_t state = text.find("| Design State");
  const bool placed = state > title || !mentions(text.lines[state], "Synthesized");
  const std::vector<Words> rows = boxed_table(text, title, "system utilisation");
  for (const Words& row : rows) {
    if (std::ranges::count(row, "Used Resources") == 0) continue;
    return Report{.kind = placed ? Report::Kind::fitted_kernels : Report::Kind::estimate,
                  .format = "v++ kernel utilisation",
                  .logic_unit = "LUT",
                  .figures = table_row(rows[0], row).resources({"LUT"}),
                  .ram_in_tiles = true};
  }
  fail_for_lack_of("the row \"Used Resources\"");
}

std::optional<Report> read_xclbin_info(const Text& text) {
  if (!text.has_line("xclbin Information") && !text.has_line("Clocks") &&
      !text.has_line("Scalable Clocks")) {
    return std::nullopt;
  }
  // DATA_CLK drives the kernels. KERNEL_CLK is a second clock that only RTL kernels can use.
  bool in_data_clock = false;
  for (const std::string& line : text.lines) {
    const Words field = split(line, ':');
    if (field.size() != 2) continue;
    if (field[0] == "Name") in_data_clock = field[1] == "DATA_CLK";
    if (field[0] == "Type" && field[1] == "DATA") in_data_clock = true;
    if (field[0] == "Frequency" && in_data_clock) {
      require_whole_last_line(text);
      return clock_report("v++ xclbin.info", number_in(field[1], "DATA_CLK"));
    }
  }
  if (text.has_line("xclbin Information")) fail_for_lack_of("the frequency of DATA_CLK");
  return std::nullopt;
}

std::optional<Report> read_link_log(const Text& text) {
  std::optional<Report> report;
  for (const std::string_view line : text.lines) {
    if (!mentions(line, "The compiler selected the following frequencies")) continue;
    const std::size_t equals = line.find('=', line.find("(DATA) clock"));
    if (equals == std::string_view::npos) fail_for_lack_of("the frequency of the DATA clock");
    const std::string_view value = line.substr(equals + 1);
    report = clock_report("v++ link log", number_in(value.substr(0, value.find(',')), "DATA"));
  }
  return report;
}

}  // namespace cltune::report_formats
