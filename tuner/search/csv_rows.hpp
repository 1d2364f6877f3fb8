#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace cltune::detail {

struct CsvRow {
  std::size_t line = 0;
  /// Unquoted and trimmed.
  std::vector<std::string> cells;
};

struct CsvRows {
  char separator = ',';
  /// Without cells if no line is a header.
  CsvRow header;
  std::vector<CsvRow> rows;
};

/// The header is the first line that `is_header` accepts when it is split at commas, semicolons,
/// tabs or bars. Titles above it, empty rows and `#` comments are left out. Throws InputError,
/// naming `file` and the line, for a quote that is not closed.
[[nodiscard]] CsvRows find_csv_rows(std::string_view text, const std::string& file,
                                    const std::function<bool(const CsvRow&)>& is_header);

}  // namespace cltune::detail
