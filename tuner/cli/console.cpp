#include "tuner/cli/console.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "tuner/support/json.hpp"
#include "tuner/support/shell.hpp"
#include "tuner/support/text.hpp"

namespace cltune::cli {
namespace {

void print_labelled(std::string_view label, std::string_view text) {
  std::string lines(label);
  for (const char c : printable(text)) lines += c == '\n' ? "\n  " : std::string(1, c);
  std::fputs((lines + '\n').c_str(), stderr);
}

std::size_t display_width(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0) != 0x80; });
}

}  // namespace

void print_error(std::string_view text) {
  print_labelled("error: ", text);
}

void print_note(std::string_view text) {
  print_labelled("note: ", text);
}

void print_json(const Json& document) {
  fmt::print("{}\n", to_text(document, 2));
}

std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(
      result, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; }, '?');
  return result;
}

std::string shell_words(const std::vector<std::string>& words) {
  std::vector<std::string> typed;
  typed.reserve(words.size());
  for (const std::string& word : words) typed.push_back(shell_word(word));
  return join(typed, " ");
}

std::string format_figure(std::optional<double> value, std::string_view unit) {
  if (!value || !std::isfinite(*value)) return "-";
  const int magnitude = *value > 0 ? static_cast<int>(std::floor(std::log10(*value))) : 0;
  return fmt::format("{:.{}f}{}", *value, std::clamp(2 - magnitude, 0, 9), unit);
}

std::string format_duration(double seconds) {
  const long whole = std::lround(seconds);
  if (whole < 100) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

Table::Table(const std::vector<std::string>& headings) : rows_(1) {
  for (const std::string& heading : headings) {
    to_the_right_.push_back(heading.starts_with('>'));
    rows_[0].push_back(heading.substr(to_the_right_.back() ? 1 : 0));
  }
}

void Table::add_row(const std::vector<std::string>& cells) {
  std::vector<std::string>& row = rows_.emplace_back();
  for (const std::string& cell : cells) row.push_back(printable(cell));
}

void Table::print(std::string_view indent) const {
  std::vector<std::size_t> widths(to_the_right_.size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], display_width(row[i]));
    }
  }
  for (const auto& row : rows_) {
    std::string line(indent);
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - display_width(row[i]), ' ');
      line += (to_the_right_[i] ? padding + row[i] : row[i] + padding) + "  ";
    }
    fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

}  // namespace cltune::cli
