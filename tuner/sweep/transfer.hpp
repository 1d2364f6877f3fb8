#pragma once

#include <vector>

#include "results/store.hpp"
#include "tuner/search/strategy.hpp"

namespace cltune {

/// How unlike the space's case another is; 0 if it is the same.
[[nodiscard]] double distance_of_case(const Space& space, const Case& other);

/// The trials of the problem's other studies, those most like this one first: other cases, other
/// devices, other tuners, earlier versions of the kernel, and the shipped results. A fresh sweep
/// gives the last trial from before it, and gets only its own.
[[nodiscard]] std::vector<Prior> priors_for(const Space& space, const Study& study,
                                            const Store& store, std::int64_t after_trial,
                                            bool is_fresh);

}  // namespace cltune
