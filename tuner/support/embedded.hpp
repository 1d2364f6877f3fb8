#pragma once

#include <functional>
#include <map>
#include <string_view>

namespace cltune {

using EmbeddedFiles = std::map<std::string_view, std::string_view, std::less<>>;

/// The kernels, problem files, templates and shipped results, by their paths in the source tree.
[[nodiscard]] const EmbeddedFiles& embedded_files();

}  // namespace cltune
