#pragma once

#include <functional>
#include <map>
#include <string_view>

namespace cltune {

using EmbeddedFiles = std::map<std::string_view, std::string_view, std::less<>>;

/// The text of everything in kernels/, spaces/ and results/shipped/, by its path in the source tree.
[[nodiscard]] const EmbeddedFiles& embedded_files();

}  // namespace cltune
