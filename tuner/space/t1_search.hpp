#pragma once

#include "tuner/space/problem.hpp"
#include "tuner/space/t1_findings.hpp"

namespace cltune::t1 {

/// From the file's Search and Budget. Throws InputError.
[[nodiscard]] SearchAdvice read_search_advice(const JsonNode& root, Findings& findings);

/// Reads General, for SearchAdvice::objective. Throws InputError for one that cltune lacks.
[[nodiscard]] std::string read_objective(const JsonNode& root, Findings& findings);

}  // namespace cltune::t1
