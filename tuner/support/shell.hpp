#pragma once

#include <string>

namespace cltune {

/// The word as it would be typed into a POSIX shell.
[[nodiscard]] std::string shell_word(const std::string& word);

}  // namespace cltune
