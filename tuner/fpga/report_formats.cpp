#include "tuner/fpga/report_formats.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/support/text.hpp"

namespace cltune::report_formats {
namespace {

/// Commas must part thousands, so that a decimal comma is not read as a larger number.
bool has_regular_commas(std::string_view number) {
  const Words groups = split(number.substr(0, number.find('.')), ',');
  return std::all_of(groups.begin() + 1, groups.end(),
                     [](const std::string& group) { return group.size() == 3; });
}

}  // namespace

Text::Text(std::string_view text) : whole(text), lines(split(text, '\n')), rest(lines.back()) {
  lines.pop_back();
}

std::size_t Text::find(std::string_view start, std::size_t from) const {
  while (from < lines.size() && !lines[from].starts_with(start)) ++from;
  return std::min(from, lines.size());
}

void fail_for_lack_of(std::string_view what) {
  throw InputError("the report is truncated or damaged: it lacks {}", what);
}

double number_in(std::string_view cell, std::string_view what) {
  cell = trim(cell);
  std::string digits(cell.substr(0, cell.find_first_of(" \t/[(%")));
  const bool regular = has_regular_commas(digits);
  std::erase(digits, ',');
  const std::optional<double> number = parse_real(digits);
  if (!regular || !number || !std::isfinite(*number) || *number < 0) {
    fail_for_lack_of(fmt::format(R"(a number for "{}", which is "{}")", what, cell.substr(0, 40)));
  }
  return *number;
}

void Fields::add(std::string_view name, std::string_view value) {
  names.push_back(to_lower(trim(name)));
  values.emplace_back(trim(value));
}

const std::string* Fields::find(const Words& wanted) const {
  for (const std::string& name : wanted) {
    const auto found = std::ranges::find(names, to_lower(name));
    if (found != names.end()) return &values[found - names.begin()];
  }
  return nullptr;
}

const std::string& Fields::at(const Words& wanted) const {
  const std::string* value = find(wanted);
  if (value == nullptr) fail_for_lack_of(fmt::format("\"{}\"", wanted.front()));
  return *value;
}

double Fields::number(const Words& wanted) const {
  return number_in(at(wanted), wanted.front());
}

FpgaFigures Fields::resources(const Words& logic_names) const {
  return {.logic = number(logic_names),
          .registers = number({"Registers", "FF", "FFs", "REG", "Dedicated logic registers"}),
          .ram_blocks = number({"RAM blocks", "RAM", "RAMs", "BRAM", "BRAM_18K", "M20K blocks",
                                "M10K blocks", "Memory blocks"}),
          .dsps = number({"DSP blocks", "DSP", "DSPs", "DSP48E", "DSP48", "DSP58"})};
}

Fields table_row(const Words& headings, const Words& cells) {
  if (cells.size() != headings.size()) fail_for_lack_of("a value in every column");
  Fields row;
  for (std::size_t index = 0; index < cells.size(); ++index) row.add(headings[index], cells[index]);
  return row;
}

std::vector<Words> boxed_table(const Text& text, std::size_t from, std::string_view what) {
  const auto is_rule = [](const std::string& line) { return line.starts_with("+-"); };
  std::vector<Words> rows;
  bool closed = false;
  std::size_t index = text.find("+-", from);
  for (; index < text.lines.size(); ++index) {
    const std::string& line = text.lines[index];
    if (!is_rule(line) && !line.starts_with('|')) break;
    closed = is_rule(line);
    if (!closed) rows.push_back(split(std::string_view(line).substr(1, line.size() - 2), '|'));
  }
  if (index == text.lines.size() && !text.rest.empty()) closed = is_rule(text.rest);
  if (!closed || rows.size() < 2) fail_for_lack_of(fmt::format("the whole table of {}", what));
  return rows;
}

void require_whole_last_line(const Text& text) {
  if (text.rest.find_first_not_of("+-=") != std::string::npos) fail_for_lack_of("its end");
}

}  // namespace cltune::report_formats
