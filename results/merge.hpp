#pragma once

#include <string>
#include <vector>

#include "results/store.hpp"

namespace cltune {

/// Adds to `ours` what it lacks of `theirs`, whose studies are given. Rows are matched by what they
/// hold, since ids mean nothing in another file. The caller holds the transaction.
[[nodiscard]] MergeCounts merge_database(Database& ours, const Database& theirs,
                                         const std::vector<Study>& studies,
                                         const std::string& label);

}  // namespace cltune
