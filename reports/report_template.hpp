#pragma once

#include <string>

#include "tuner/support/json_fwd.hpp"

namespace cltune::reporting {

/// Fills a Mustache template of reports/templates/markdown/. Values are escaped for XML if its name
/// ends in ".svg", and else for Markdown. Null and empty text count as false.
[[nodiscard]] std::string fill_template(const std::string& name, const Json& values);

/// A case or a config: "filter=5x5 precision=fp32", or without names "5x5 fp32".
[[nodiscard]] std::string values_in_words(const Json& values, bool with_names);

}  // namespace cltune::reporting
