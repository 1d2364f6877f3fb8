#pragma once

#include <optional>

#include "tuner/search/strategy.hpp"
#include "tuner/support/random.hpp"

namespace cltune {

/// The config with one parameter changed. Where the constraints forbid that, the config with that
/// value that differs from `from` in the fewest steps, if one is close.
[[nodiscard]] std::optional<Config> move_to(const SearchSpace& space, const Config& from,
                                            std::size_t axis, std::size_t value, Random& random);

/// The values one step from `value`: the next larger and smaller number, or any other name.
[[nodiscard]] std::vector<std::size_t> adjacent_values(const Axis& axis, std::size_t value);

}  // namespace cltune
