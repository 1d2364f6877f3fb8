#pragma once

#include <string>

#include "tuner/cli/flags.hpp"
#include "tuner/sweep/winner_query.hpp"

namespace cltune::cli {

/// The words of a comma list of devices, with each index replaced by that device's name.
[[nodiscard]] std::vector<std::string> device_names(const std::string& words);

[[nodiscard]] WinnerQuery winner_query_of(const std::string& problem, const CommonFlags& flags);

/// The winners that the flags select, of a problem's name or file, or of all if that is empty.
[[nodiscard]] Winners stored_winners(const Store& store, const std::string& problem,
                                     const CommonFlags& flags);

}  // namespace cltune::cli
