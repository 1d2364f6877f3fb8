#pragma once

#include <string>

#include "tuner/support/json_fwd.hpp"

namespace cltune {

/// A row for each result of a report's document, with its rank in its case.
[[nodiscard]] std::string report_csv(const Json& document);

}  // namespace cltune
