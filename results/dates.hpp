#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cltune {

/// Stands for a date that is not known, and sorts before all that are.
inline constexpr std::string_view kUnknownDate = "1970-01-01T00:00:00.000Z";

/// An ISO 8601 date and time in the store's form, which is UTC to the millisecond and sorts as
/// text. One without a zone is taken as UTC. Empty for any other text.
[[nodiscard]] std::optional<std::string> stored_date(std::string_view text);

}  // namespace cltune
