#pragma once

#include <string>
#include <string_view>

namespace cltune {

/// 32 hex digits (XXH3, 128 bits). Stored in databases, so the function must never change.
[[nodiscard]] std::string fingerprint(std::string_view bytes);

}  // namespace cltune
