#pragma once

#include <cltune/v1.hpp>

#include "tuner/cli/flags.hpp"
#include "tuner/io/array_file.hpp"
#include "tuner/sweep/input_data.hpp"

namespace cltune::cli {

struct GivenData {
  NamedInputs inputs;
  /// What outputs take from the first input's file: its kind, and its array if that has opacity.
  ArrayFile first_file;
};

/// Reads what --input and --weights name. Throws InputError.
[[nodiscard]] GivenData read_given_data(const Problem& problem,
                                        const std::vector<std::string>& inputs,
                                        const std::string& weights);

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
