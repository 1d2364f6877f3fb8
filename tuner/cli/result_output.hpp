#pragma once

#include <vector>

#include "results/records.hpp"
#include "results/split_result.hpp"

namespace cltune::cli {

/// Results on stdout: a table for each problem and device, or one JSON document.
/// `rejected` has those that lost to one of them in another precision.
void print_results(const std::vector<Result>& results, bool as_json,
                   const std::vector<Result>& rejected = {},
                   const std::vector<SplitResult>& splits = {});

/// Warns on stderr that nothing has checked the problem's outputs.
void print_unverified(const std::string& problem);

}  // namespace cltune::cli
