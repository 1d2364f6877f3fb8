#pragma once

#include <string>
#include <vector>

#include "results/records.hpp"

namespace cltune {

/// A row for each result, with a column for each case value and parameter. A spreadsheet takes none
/// of its text for a formula.
[[nodiscard]] std::string results_csv(const std::vector<Result>& results);

}  // namespace cltune
