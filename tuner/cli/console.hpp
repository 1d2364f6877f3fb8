#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tuner/support/json_fwd.hpp"

namespace cltune::cli {

// To stderr, with further lines indented.
void print_error(std::string_view text);
void print_note(std::string_view text);

void print_json(const Json& document);

/// The text with control characters replaced, so that it cannot drive a terminal.
[[nodiscard]] std::string printable(std::string_view text);

/// The words as they would be typed into a POSIX shell.
[[nodiscard]] std::string shell_words(const std::vector<std::string>& words);

/// Three significant digits, never with an exponent; "-" for no value.
[[nodiscard]] std::string format_figure(std::optional<double> value, std::string_view unit = "");

/// "45 s", "3 min 20 s", "2 h 05 min".
[[nodiscard]] std::string format_duration(double seconds);

/// Columns of text on stdout.
class Table {
 public:
  /// A heading that starts with ">" is of a column that is aligned to the right.
  explicit Table(const std::vector<std::string>& headings);

  void add_row(const std::vector<std::string>& cells);
  void print(std::string_view indent = "") const;

 private:
  std::vector<bool> to_the_right_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace cltune::cli
