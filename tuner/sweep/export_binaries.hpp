#pragma once

#include <vector>

#include "reports/tuned_header.hpp"
#include "tuner/sweep/export.hpp"

namespace cltune {

/// What gives a header its winners' binaries; null unless the options name a folder of binaries or
/// an offline compiler. Throws Error, once the sources of all that are missing are in the folder.
[[nodiscard]] BinarySource binaries_for_export(const Problem& problem,
                                               const std::vector<Result>& winners,
                                               const ExportOptions& options);

}  // namespace cltune
