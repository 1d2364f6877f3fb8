#pragma once

#include <functional>
#include <string>

#include "tuner/space/problem.hpp"

namespace cltune {

/// The flattened text of a source that a problem file names. Throws InputError.
using SourceLoader = std::function<std::string(const std::string& name)>;

/// Throws InputError with the file, the line and the cause.
[[nodiscard]] Problem parse_problem(const std::string& text, const std::string& file_name,
                                    const SourceLoader& load_source);

}  // namespace cltune
