#pragma once

#include <cltune/v1.hpp>

#include "tuner/cli/flags.hpp"

namespace cltune::cli {

/// The flags with which a sweep takes the user's data, and a limit on the error in them.
struct DataFlags {
  std::vector<std::string> inputs;
  std::string weights;
  std::string max_error;

  void add_to(CLI::App& parser);

  /// Reads the files into the options.
  void supply(const v1::Problem& problem, v1::SweepOptions& options) const;
};

/// Removes and returns a name such as "gaussian5" given as --filter; empty if there is none.
[[nodiscard]] std::string take_filter_name(CommonFlags& flags);

}  // namespace cltune::cli
