#pragma once

#include <optional>
#include <string>
#include <variant>

#include "tuner/search/csv_rows.hpp"

namespace cltune::detail {

/// A parameter's value. Numbers sort before names, which are in lower case.
using RecordedValue = std::variant<double, std::string>;

/// "Time (ms)" as "time_ms".
[[nodiscard]] std::string plain_name(std::string_view text);

/// Reads the cells of a recorded space, with the decimal mark that its times use. Every function
/// throws InputError for a cell that is wrong or ambiguous.
class RecordedCells {
 public:
  /// Each row must be as long as the header. The table and the file's name must outlive this.
  RecordedCells(const CsvRows& table, const std::string& file, std::size_t time_column,
                std::optional<std::size_t> status_column);

  [[nodiscard]] RecordedValue value(const CsvRow& row, std::size_t column) const;
  /// A failure has none.
  [[nodiscard]] std::optional<double> time(const CsvRow& row) const;

 private:
  void find_decimal_mark();
  [[noreturn]] void fail(const CsvRow& row, std::size_t column, std::string_view cause) const;

  const CsvRows& table_;
  const std::string& file_;
  std::size_t time_column_;
  std::optional<std::size_t> status_column_;
  char decimal_mark_ = '.';
};

}  // namespace cltune::detail
