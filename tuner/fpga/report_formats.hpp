#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tuner/fpga/report.hpp"

/// The readers behind parse_report(), and what they share.
namespace cltune::report_formats {

using Words = std::vector<std::string>;

/// A report's text, whole and as trimmed lines.
struct Text {
  explicit Text(std::string_view text);

  /// The first line at or after `from` that starts so; lines.size() if there is none.
  [[nodiscard]] std::size_t find(std::string_view start, std::size_t from = 0) const;
  [[nodiscard]] bool has_line(std::string_view start) const { return find(start) < lines.size(); }

  std::string_view whole;
  /// Only those that a line end closes: the last number of any other may have lost digits.
  Words lines;
  /// What follows the last line end.
  std::string rest;
};

// Each reader gives nothing for another format, and throws InputError for a damaged report.
[[nodiscard]] std::optional<Report> read_intel_json(const Text& text);
[[nodiscard]] std::optional<Report> read_quartus_text(const Text& text);
[[nodiscard]] std::optional<Report> read_aoc_table(const Text& text);
[[nodiscard]] std::optional<Report> read_hls_xml(const Text& text);
[[nodiscard]] std::optional<Report> read_hls_text(const Text& text);
[[nodiscard]] std::optional<Report> read_hls_summary(const Text& text);
[[nodiscard]] std::optional<Report> read_system_estimate(const Text& text);
[[nodiscard]] std::optional<Report> read_kernel_utilisation(const Text& text);
[[nodiscard]] std::optional<Report> read_xclbin_info(const Text& text);
[[nodiscard]] std::optional<Report> read_link_log(const Text& text);
[[nodiscard]] std::optional<Report> read_failed_log(const Text& text);

[[nodiscard]] inline bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Throws the InputError of a report that lacks `what`.
[[noreturn]] void fail_for_lack_of(std::string_view what);

/// The count that starts a cell such as "1,285 / 1,518", "666 [ 43.11%]" or "69%". Throws
/// InputError, naming `what`, if there is none.
[[nodiscard]] double number_in(std::string_view cell, std::string_view what);

/// One row of a table, or any other set of named values.
struct Fields {
  void add(std::string_view name, std::string_view value);

  /// The value of the first of the names that is present, in any letter case; else null.
  [[nodiscard]] const std::string* find(const Words& wanted) const;
  // These throw InputError for what is absent.
  [[nodiscard]] const std::string& at(const Words& wanted) const;
  [[nodiscard]] double number(const Words& wanted) const;
  /// The four resources, under any of the names that the vendors give them.
  [[nodiscard]] FpgaFigures resources(const Words& logic_names) const;

  Words names;
  Words values;
};

/// Throws InputError unless there is one cell per heading.
[[nodiscard]] Fields table_row(const Words& headings, const Words& cells);

/// The rows of the first table drawn with "|" and "+" after line `from`, headings included. Throws
/// InputError, naming `what`, unless a rule closes it.
[[nodiscard]] std::vector<Words> boxed_table(const Text& text, std::size_t from,
                                             std::string_view what);

/// Throws InputError if a report that should end with a rule stops in the middle of a line.
void require_whole_last_line(const Text& text);

}  // namespace cltune::report_formats
