#include "tuner/search/csv_rows.hpp"

#include <algorithm>
#include <optional>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::detail {
namespace {

/// Empty if a quote is not closed.
std::optional<std::vector<std::string>> split_csv_line(std::string_view text, char separator) {
  std::vector<std::string> cells(1);
  bool in_quotes = false;
  while (!text.empty()) {
    const char character = text.front();
    text.remove_prefix(1);
    if (in_quotes && character == '"') {
      in_quotes = text.starts_with('"');
      if (!in_quotes) continue;
      text.remove_prefix(1);
      cells.back() += '"';
    } else if (!in_quotes && character == '"' && trim(cells.back()).empty()) {
      in_quotes = true;
    } else if (!in_quotes && character == separator) {
      cells.emplace_back();
    } else {
      cells.back() += character;
    }
  }
  if (in_quotes) return std::nullopt;
  for (std::string& cell : cells) {
    // Text that was pasted from a page brings no-break spaces along.
    for (std::size_t at = 0; (at = cell.find("\xC2\xA0", at)) != std::string::npos;) {
      cell.replace(at, 2, " ");
    }
    cell = std::string(trim(cell));
  }
  return cells;
}

}  // namespace

CsvRows find_csv_rows(std::string_view text, const std::string& file,
                      const std::function<bool(const CsvRow&)>& is_header) {
  CsvRows table;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (trim(line).starts_with('#')) continue;
    if (table.header.cells.empty()) {
      for (const char separator : {',', ';', '\t', '|'}) {
        CsvRow row{number, split_csv_line(line, separator).value_or(std::vector<std::string>())};
        if (row.cells.size() > table.header.cells.size() && is_header(row)) {
          table.separator = separator;
          table.header = std::move(row);
        }
      }
      continue;
    }
    std::optional<std::vector<std::string>> cells = split_csv_line(line, table.separator);
    if (!cells) throw InputError("{}:{}: a quote is not closed on this line", file, number);
    if (!std::ranges::all_of(*cells, &std::string::empty)) {
      table.rows.push_back({number, std::move(*cells)});
    }
  }
  return table;
}

}  // namespace cltune::detail
