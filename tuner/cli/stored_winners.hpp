#pragma once

#include <string>

#include "tuner/cli/flags.hpp"
#include "tuner/sweep/winners.hpp"

namespace cltune::cli {

/// The winners that the flags select, of a problem's name or file, or of all if that is empty.
[[nodiscard]] Winners stored_winners(const Store& store, const std::string& problem,
                                     const CommonFlags& flags);

}  // namespace cltune::cli
