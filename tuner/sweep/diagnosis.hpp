#pragma once

#include <string>

#include "tuner/sweep/notebook.hpp"

namespace cltune {

/// Why none of the eligible configs worked: the commonest kind of failure, with one example.
[[nodiscard]] std::string explain_failures(const Problem& problem, const Notebook& notebook,
                                           const ConfigSet& eligible);

}  // namespace cltune
