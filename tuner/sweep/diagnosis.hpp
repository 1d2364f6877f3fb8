#pragma once

#include <string>

#include "tuner/estimate/limits.hpp"
#include "tuner/sweep/notebook.hpp"

namespace cltune {

/// "conv2d 5x5 fp32 1920x1080 zero".
[[nodiscard]] std::string subject_of(const Space& space);

/// Why none of the eligible configs worked: the commonest kind of failure, with one example.
[[nodiscard]] std::string explain_failures(const Problem& problem, const Notebook& notebook,
                                           const ConfigSet& eligible);
/// The same, after a line that names the case and the device.
[[nodiscard]] std::string explain_none_works(const Space& space, const Notebook& notebook,
                                             const ConfigSet& eligible);

/// Why none of the configs is within the limits.
[[nodiscard]] std::string explain_none_fits(const Space& space, const ConfigSet& configs,
                                            const Limits& limits);

}  // namespace cltune
