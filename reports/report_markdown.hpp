#pragma once

#include <map>
#include <string>

#include "tuner/support/json_fwd.hpp"

namespace cltune {

struct MarkdownReport {
  std::string text;
  /// The SVG files that belong beside it, by name.
  std::map<std::string, std::string> charts;
};

/// Shows a report's document. The charts' names start with `stem`; if that is empty, there are
/// none.
[[nodiscard]] MarkdownReport report_markdown(const Json& document, const std::string& stem);

}  // namespace cltune
