#pragma once

#include <string>

#include "tuner/support/json_fwd.hpp"

namespace cltune {

/// One page that shows a report's document, and needs no other file and no network.
[[nodiscard]] std::string report_html(const Json& document);

}  // namespace cltune
