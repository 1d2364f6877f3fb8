#include "tuner/io/text_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

#include "tuner/io/text_rows.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::detail {
namespace {

struct CellRow {
  std::size_t line = 0;
  std::vector<std::string> cells;
};

bool has_letter(std::string_view text, std::string_view letters) {
  return text.find_first_of(letters) != std::string_view::npos;
}

bool all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string_view without_sign(std::string_view text) {
  return text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
}

// The trimmed, unquoted cells. A space as the separator stands for any run of blanks.
std::vector<std::string> split_cells(std::string_view text, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (const char letter : text) {
    if (letter == '"') quoted = !quoted;
    if (!quoted && (letter == separator || (separator == ' ' && letter == '\t'))) {
      cells.emplace_back();
    } else {
      cells.back() += letter;
    }
  }
  if (separator == ' ') std::erase(cells, "");
  for (std::string& cell : cells) {
    std::string_view inner = trim(cell);
    if (inner.size() >= 2 && has_letter(inner.substr(0, 1), "\"'") && inner.back() == inner[0]) {
      inner = trim(inner.substr(1, inner.size() - 2));
    }
    cell = std::string(inner);
  }
  return cells;
}

// One separator for the file: the first of these that it uses and that leaves no blanks between
// numbers. Commas come last, as they are decimal marks beside any other.
char choose_separator(const TextRows& text) {
  if (text.separator != 0) return text.separator;
  const auto any_row = [&](char separator, const auto& test) {
    return std::ranges::any_of(
        text.rows, [&](const TextRow& row) { return test(split_cells(row.text, separator)); });
  };
  const auto any_cell = [&](char separator, const auto& test) {
    return any_row(separator, [&](const auto& cells) { return std::ranges::any_of(cells, test); });
  };
  const auto several = [](const std::vector<std::string>& cells) { return cells.size() > 1; };
  const auto has_blank = [](std::string_view cell) { return has_letter(cell, " \t"); };
  const auto has_loose_comma = [](std::string_view cell) {
    return cell.starts_with(',') || cell.ends_with(',') || std::ranges::count(cell, ',') > 1;
  };

  if (text.is_literal) return any_row(',', several) ? ',' : ' ';
  if (any_row(';', several)) return ';';
  if (any_row('|', several)) return '|';
  const bool commas = any_row(',', several);
  if (commas && any_cell(' ', has_loose_comma)) return ',';
  if (any_row('\t', several) && !any_cell('\t', has_blank)) {
    if (!commas || any_row(' ', several)) return '\t';
  }
  return commas && !any_row(' ', several) ? ',' : ' ';
}

// MATLAB's rows end in ";" even where the brackets were left behind.
void drop_row_terminators(TextRows& text) {
  if (text.separator != 0) return;
  for (const TextRow& row : text.rows) {
    const std::string_view line = trim(row.text);
    const std::size_t at = line.find(';');
    const bool several = has_letter(line, " \t") || std::ranges::count(line, ',') > 1;
    if (at != std::string_view::npos && (at + 1 != line.size() || !several)) return;
  }
  for (TextRow& row : text.rows) std::erase(row.text, ';');
}

// "0,25" alone on every line may be one column, and "1,05" or "1,000" is hardly two numbers.
void check_commas_separate(const TextRows& text, const std::string& file) {
  const auto fail = [&](const TextRow& row) {
    fail_at_value(file, row.line, row.text,
                  "is ambiguous: write decimals with a point, or put a space after each "
                  "separating comma");
  };
  const auto is_decimal_below_one = [](const TextRow& row) {
    const std::string_view number = without_sign(trim(row.text));
    return number.starts_with("0,") && all_digits(number.substr(2));
  };
  if (std::ranges::all_of(text.rows, is_decimal_below_one)) fail(text.rows[0]);
  for (const TextRow& row : text.rows) {
    const std::string_view line = row.text;
    if (has_letter(line, "\"")) continue;
    for (std::size_t at = 1; at + 2 < line.size(); ++at) {
      if (line.substr(at, 2) == ",0" && all_digits(line.substr(at - 1, 1)) &&
          all_digits(line.substr(at + 2, 1))) {
        fail(row);
      }
    }
  }
}

// Drops trailing separators, and the empty columns to the left of a spreadsheet's block.
void drop_margins(std::vector<CellRow>& rows) {
  const auto filled = [](const std::string& cell) { return !cell.empty(); };
  for (CellRow& row : rows) {
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
  }
  std::erase_if(rows, [](const CellRow& row) { return row.cells.empty(); });
  std::ptrdiff_t margin = PTRDIFF_MAX;
  for (const CellRow& row : rows) {
    margin = std::min(margin, std::ranges::find_if(row.cells, filled) - row.cells.begin());
  }
  for (CellRow& row : rows) row.cells.erase(row.cells.begin(), row.cells.begin() + margin);
}

bool could_group_thousands(std::string_view cell) {
  const std::vector<std::string> parts = split(without_sign(cell), ',');
  return parts.size() == 2 && all_digits(parts[0]) && parts[0].size() <= 3 && parts[0][0] != '0' &&
         all_digits(parts[1]) && parts[1].size() == 3;
}

// A comma in a cell is a decimal mark only if nothing in the file suggests thousands.
void check_decimal_commas(const std::vector<CellRow>& rows, char separator,
                          const std::string& file) {
  bool points = false;
  bool settled = separator == ';';
  for (const CellRow& row : rows) {
    for (const std::string& cell : row.cells) {
      points = points || has_letter(cell, ".");
      settled = settled || (has_letter(cell, ",") && !could_group_thousands(cell));
    }
  }
  if (settled && !points) return;
  for (const CellRow& row : rows) {
    for (const std::string& cell : row.cells) {
      if (!has_letter(cell, ",")) continue;
      fail_at_value(file, row.line, cell,
                    "is ambiguous: write every decimal with a point, and no thousands separators");
    }
  }
}

std::optional<double> parse_cell(std::string cell, bool is_literal) {
  std::ranges::replace(cell, ',', '.');
  const auto number = [&](std::string_view text) {
    text = trim(text);
    if (is_literal && text.ends_with('f') && has_letter(text, ".")) text.remove_suffix(1);
    return parse_real(text);
  };
  const std::size_t slash = cell.find('/');
  const auto numerator = number(std::string_view(cell).substr(0, slash));
  if (!numerator || slash == std::string::npos) return numerator;
  const auto denominator = number(std::string_view(cell).substr(slash + 1));
  if (!denominator) return std::nullopt;
  return *numerator / *denominator;
}

std::vector<double> parse_row(const CellRow& row, const TextRows& text, const std::string& file) {
  std::vector<double> values;
  for (const std::string& cell : row.cells) {
    if (cell.empty()) {
      throw InputError("{}:{}: column {} is empty; write 0 for no weight", file, row.line,
                       values.size() + 1);
    }
    const std::optional<double> value = parse_cell(cell, text.is_literal);
    if (!value) {
      const bool first = values.empty() && !text.is_literal;
      fail_at_value(
          file, row.line, cell,
          first ? "is not a number; start a title or a header with #" : "is not a number");
    }
    values.push_back(*value / text.divisor);
    if (!std::isfinite(values.back()))
      fail_at_value(file, row.line, cell, "is not a finite number");
  }
  return values;
}

}  // namespace

Array parse_text_matrix(std::string_view text, const std::string& file) {
  if (std::ranges::any_of(trim(text), [](unsigned char letter) { return letter < '\t'; })) {
    throw InputError("{} is neither an NPY file nor text; save it as CSV, in UTF-8", file);
  }
  TextRows found = find_text_rows(text, file);
  drop_row_terminators(found);
  const char separator = choose_separator(found);
  if (separator == ',' && found.separator == 0 && !found.is_literal) {
    check_commas_separate(found, file);
  }

  std::vector<CellRow> rows;
  rows.reserve(found.rows.size());
  for (const TextRow& row : found.rows)
    rows.push_back({row.line, split_cells(row.text, separator)});
  drop_margins(rows);
  if (rows.empty()) throw InputError("{} holds no numbers", file);
  check_decimal_commas(rows, separator, file);

  const std::size_t width = rows[0].cells.size();
  std::vector<double> values;
  for (const CellRow& row : rows) {
    const std::vector<double> parsed = parse_row(row, found, file);
    if (parsed.size() != width) {
      fail_at_value(file, row.line, join(row.cells, " "),
                    fmt::format("has {}, but the row on line {} has {}",
                                count_of(parsed.size(), "number"), rows[0].line, width));
    }
    values.insert(values.end(), parsed.begin(), parsed.end());
  }
  Array matrix = Array::zeros(ElementType::fp64, {rows.size(), width});
  for (std::size_t i = 0; i < values.size(); ++i) matrix.set(i, values[i]);
  return matrix;
}

}  // namespace cltune::detail
