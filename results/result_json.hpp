#pragma once

#include "results/records.hpp"

namespace cltune {

/// A result as `best --json` and results files show it.
[[nodiscard]] Json json_of(const Result& result);

}  // namespace cltune
