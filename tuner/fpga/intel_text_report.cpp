// Intel's plain-text reports: acl_quartus_report.txt, and the table that `aoc -report` prints.

#include "tuner/fpga/report_formats.hpp"
#include "tuner/support/text.hpp"

namespace cltune::report_formats {

std::optional<Report> read_quartus_text(const Text& text) {
  if (!text.has_line("ALUTs:") && !text.has_line("Actual clock freq:")) return std::nullopt;
  Fields fields;
  for (const std::string_view line : text.lines) {
    const std::size_t colon = line.find(':');
    if (colon != std::string_view::npos) fields.add(line.substr(0, colon), line.substr(colon + 1));
  }
  Report report{.kind = Report::Kind::fitted,
                .format = "aoc acl_quartus_report.txt",
                .logic_unit = "ALM",
                .figures = fields.resources({"Logic utilization"}),
                .clock_mhz = fields.number({"Actual clock freq"})};
  report.figures.fmax_mhz = fields.number({"Kernel fmax"});
  return report;
}

std::optional<Report> read_aoc_table(const Text& text) {
  constexpr std::string_view kTitle = "; Estimated Resource Usage Summary";
  if (!text.has_line(kTitle)) return std::nullopt;
  // A log that several compiles were appended to ends with the current table.
  Fields fields;
  for (std::size_t index = text.find(kTitle); index < text.lines.size(); ++index) {
    const std::string& line = text.lines[index];
    if (line.starts_with(kTitle)) fields = {};
    const Words cells = split(line, ';');
    if (cells.size() == 4 && cells.front().empty()) fields.add(cells[1], cells[2]);
  }
  return Report{.format = "aoc estimate table",
                .logic_unit = "percent",
                .figures = fields.resources({"Logic utilization"})};
}

}  // namespace cltune::report_formats
