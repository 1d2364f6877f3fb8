#pragma once

#include <vector>

#include "results/store.hpp"
#include "tuner/search/strategy.hpp"

namespace cltune {

/// The trials of the problem's other studies, those most like this one first: other cases, other
/// devices, other tuners, and earlier versions of the kernel. Trials up to `after_trial` are left
/// out.
[[nodiscard]] std::vector<Prior> priors_for(const Space& space, const Study& study,
                                            const Store& store, std::int64_t after_trial);

}  // namespace cltune
