#pragma once

#include <string>
#include <vector>

#include "reports/report_layout.hpp"

// What a comparison shows, in sentences.
namespace cltune::reporting {

/// The answer, and then what changes it: leaving out models, counting transfers, counting energy.
[[nodiscard]] std::vector<std::string> answers_of(const Comparison& comparison);

/// Where the lead changes hands.
[[nodiscard]] std::vector<std::string> handovers_of(const Comparison& comparison);

/// In what the results are not alike, or not to be trusted.
[[nodiscard]] std::vector<std::string> caveats_of(const Comparison& comparison);

}  // namespace cltune::reporting
