#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "tuner/support/json_fwd.hpp"

namespace cltune {

/// Parses a document that is mostly one long list, the top-level member `list`. Each of its items
/// goes to `take` and is then dropped, so the list comes back empty.
///
/// Throws InputError with the file and the line. An Error or a JSON exception from `take` becomes
/// one too, and also names the item.
[[nodiscard]] Json parse_streaming(std::string_view text, const std::string& file_name,
                                   const std::string& list,
                                   const std::function<void(const Json&)>& take);

/// An exception's message without the code that the JSON library starts it with.
[[nodiscard]] std::string cause_of(const std::exception& error);

}  // namespace cltune
