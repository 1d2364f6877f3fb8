#pragma once

#include <string>
#include <vector>

#include "results/records.hpp"

namespace cltune {

/// A column for each name that any of the objects has. A spreadsheet takes none of its text for a
/// formula.
[[nodiscard]] std::string csv_table(const std::vector<Json>& objects);

/// A row for each result, with a column for each case value and parameter.
[[nodiscard]] std::string results_csv(const std::vector<Result>& results);

}  // namespace cltune
