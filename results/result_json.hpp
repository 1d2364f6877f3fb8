#pragma once

#include "results/records.hpp"

namespace cltune {

/// A result as `best --json` and results files show it.
[[nodiscard]] Json json_of(const Result& result);

/// Its field "resources".
[[nodiscard]] Json resources_json(const FpgaSummary& summary);

}  // namespace cltune
