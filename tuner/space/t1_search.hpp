#pragma once

#include "tuner/space/problem.hpp"
#include "tuner/space/t1_findings.hpp"

namespace cltune::t1 {

/// From the file's Search and Budget. Throws InputError.
[[nodiscard]] SearchAdvice read_search_advice(const JsonNode& root, Findings& findings);

/// Reads General. Throws InputError if the best config would not be the fastest.
void check_objective(const JsonNode& root, Findings& findings);

}  // namespace cltune::t1
