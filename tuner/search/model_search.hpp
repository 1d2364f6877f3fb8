#pragma once

#include "tuner/search/strategy.hpp"

namespace cltune {

/// `auto`: a search that is guided by a model of the outcomes so far, the estimates and the priors.
[[nodiscard]] std::unique_ptr<Strategy> make_model_search(const SearchSpace& space,
                                                          std::uint64_t seed);

}  // namespace cltune
