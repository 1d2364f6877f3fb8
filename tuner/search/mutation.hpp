#pragma once

#include <optional>

#include "tuner/search/strategy.hpp"
#include "tuner/support/random.hpp"

namespace cltune {

/// A member of the space in which one parameter, drawn at random, differs from `from`; empty if
/// the constraints allow none nearby. `from` need not be a member.
[[nodiscard]] std::optional<Config> mutate(const SearchSpace& space, const Config& from,
                                           Random& random);

}  // namespace cltune
