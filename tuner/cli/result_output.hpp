#pragma once

#include <vector>

#include "results/records.hpp"

namespace cltune::cli {

/// Results on stdout: a table for each problem and device, or one JSON document.
void print_results(const std::vector<Result>& results, bool as_json);

}  // namespace cltune::cli
