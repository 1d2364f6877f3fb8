#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace cltune::detail {

struct TextRow {
  std::size_t line = 0;
  std::string text;
};

/// A matrix's rows, without the comments, brackets and code around them.
struct TextRows {
  std::vector<TextRow> rows;
  /// The separator that a `sep=` line declares, or 0.
  char separator = 0;
  /// Whether they came from a bracketed literal, where a comma is never a decimal mark.
  bool is_literal = false;
  /// The 16 of `[1 2 1] / 16`.
  double divisor = 1;
};

/// Throws InputError, naming `file` and the line, for unmatched brackets or code it cannot follow.
[[nodiscard]] TextRows find_text_rows(std::string_view text, const std::string& file);

/// Throws InputError: `file:line: "value" cause`.
[[noreturn]] void fail_at_value(const std::string& file, std::size_t line, std::string_view value,
                                std::string_view cause);

}  // namespace cltune::detail
