#pragma once

#include <string>

#include "tuner/space/problem_file.hpp"

namespace cltune {

/// Whether the document is in T1, the Auto-Tuning Association's input format.
[[nodiscard]] bool is_t1(const JsonNode& root);

/// Throws InputError with the file, the line and the cause. A file whose space is sound but whose
/// kernel cannot be run gives a problem with an `obstacle`.
[[nodiscard]] Problem read_t1(const JsonNode& root, const std::string& file_name,
                              const ProblemFiles& files);

}  // namespace cltune
