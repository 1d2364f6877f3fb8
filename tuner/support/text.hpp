#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cltune {

[[nodiscard]] std::string to_lower(std::string_view text);
[[nodiscard]] std::string to_upper(std::string_view text);
[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] bool contains_ignoring_case(std::string_view text, std::string_view part);

/// Whether the text is a C identifier.
[[nodiscard]] bool is_identifier(std::string_view text);

/// The trimmed pieces between separators, empty ones included.
[[nodiscard]] std::vector<std::string> split(std::string_view text, char separator);
[[nodiscard]] std::string join(const std::vector<std::string>& pieces,
                               std::string_view separator = ", ");

/// The number that the whole text spells, in any locale.
[[nodiscard]] std::optional<std::int64_t> parse_integer(std::string_view text);
[[nodiscard]] std::optional<double> parse_real(std::string_view text);

/// UTF-8 with "\n" line ends and no byte-order mark, from UTF-8 or marked UTF-16.
[[nodiscard]] std::string normalise_text(std::string_view bytes);

/// Follows an "unknown name" message: `; did you mean "x"?` if a known name is close, else the
/// known names.
[[nodiscard]] std::string suggest(std::string_view unknown, const std::vector<std::string>& known);

/// "512 bytes", "7.9 MiB".
[[nodiscard]] std::string format_bytes(std::uint64_t bytes);

/// "1 trial", "2 trials".
[[nodiscard]] std::string count_of(std::uint64_t count, std::string_view noun);

}  // namespace cltune
