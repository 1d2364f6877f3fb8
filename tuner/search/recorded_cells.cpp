#include "tuner/search/recorded_cells.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <initializer_list>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::detail {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::optional<double> number_with_mark(std::string text, char decimal_mark) {
  std::ranges::replace(text, decimal_mark, '.');
  const std::optional<double> number = parse_real(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

/// Whether the text could be a whole number in groups of three digits, as 1,024 could.
bool has_digit_groups(const std::string& text, char mark) {
  const std::vector<std::string> groups = split(text, mark);
  const auto is_full_group = [](const std::string& group) {
    return group.size() == 3 && group.find_first_not_of("0123456789") == std::string::npos;
  };
  return groups.size() > 1 && groups[0].size() <= 3 && parse_integer(groups[0]).value_or(0) != 0 &&
         std::all_of(groups.begin() + 1, groups.end(), is_full_group);
}

}  // namespace

std::string plain_name(std::string_view text) {
  std::string name;
  for (const char character : to_lower(text)) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte >= 0x80 || std::isalnum(byte) != 0) {
      name += character;
    } else if (!name.empty() && !name.ends_with('_')) {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name;
}

RecordedCells::RecordedCells(const CsvRows& table, const std::string& file, std::size_t time_column,
                             std::optional<std::size_t> status_column)
    : table_(table), file_(file), time_column_(time_column), status_column_(status_column) {
  find_decimal_mark();
}

void RecordedCells::fail(const CsvRow& row, std::size_t column, std::string_view cause) const {
  constexpr std::size_t kLongestShown = 40;
  throw InputError("{}:{}: {} \"{}\" {}", file_, row.line, table_.header.cells[column],
                   row.cells[column].substr(0, kLongestShown), cause);
}

void RecordedCells::find_decimal_mark() {
  const CsvRow* with_point = nullptr;
  const CsvRow* with_comma = nullptr;
  bool commas_may_group = true;
  for (const CsvRow& row : table_.rows) {
    const std::string& cell = row.cells[time_column_];
    if (!number_with_mark(cell, ',')) continue;
    if (with_point == nullptr && cell.find('.') != std::string::npos) with_point = &row;
    if (cell.find(',') == std::string::npos) continue;
    if (with_comma == nullptr) with_comma = &row;
    commas_may_group = commas_may_group && has_digit_groups(cell, ',');
  }
  if (with_comma != nullptr && with_point != nullptr) {
    fail(*with_comma, time_column_,
         fmt::format("has a comma, but line {} has \"{}\"; use one decimal mark, and no thousands "
                     "separator",
                     with_point->line, with_point->cells[time_column_]));
  }
  if (with_comma != nullptr && commas_may_group && table_.separator != ';') {
    fail(*with_comma, time_column_,
         "may have a decimal comma or a thousands separator; write it with a point, or neither");
  }
  if (with_comma != nullptr || (with_point == nullptr && table_.separator == ';')) {
    decimal_mark_ = ',';
  }
}

RecordedValue RecordedCells::value(const CsvRow& row, std::size_t column) const {
  const std::string& cell = row.cells[column];
  if (cell.empty()) fail(row, column, "is empty; every row needs a value for every parameter");
  if (has_digit_groups(cell, decimal_mark_ == ',' ? '.' : ',') || has_digit_groups(cell, ' ')) {
    fail(row, column, "seems to have a thousands separator; write the number without one");
  }
  if (const std::optional<double> number = number_with_mark(cell, decimal_mark_)) return *number;
  std::string word = to_lower(cell);
  if (word == "total" && &row == &table_.rows.back()) {
    fail(row, column, "looks like a row of totals; remove it, or move it up if it is a config");
  }
  if (word == "true" || word == "false") return word == "true" ? 1.0 : 0.0;
  return word;
}

std::optional<double> RecordedCells::time(const CsvRow& row) const {
  const std::string& cell = row.cells[time_column_];
  const std::string status = status_column_ ? plain_name(row.cells[*status_column_]) : "";
  const std::optional<double> number = number_with_mark(cell, decimal_mark_);
  if (status.empty()) {
    if (is_among(plain_name(cell), {"", "na", "n_a", "nan", "inf", "null", "none"})) {
      return std::nullopt;
    }
  } else if (!is_among(status, {"ok", "correct", "success"})) {
    // A misspelt "ok" must not pass for a failure.
    if (number.value_or(0) > 0 && !status.ends_with("failed") &&
        !is_among(status, {"wrong", "crashed", "timed_out", "timeout", "error", "invalid"})) {
      fail(row, *status_column_, "is unknown, and the row has a time; write ok or failed");
    }
    return std::nullopt;
  }
  if (number.value_or(0) <= 0) {
    fail(row, time_column_,
         status.empty() ? "is not a positive number; leave a failed row's time empty"
                        : "is not a positive number, which a row that is ok needs");
  }
  return number;
}

}  // namespace cltune::detail
