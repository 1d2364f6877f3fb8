#pragma once

#include <string>
#include <vector>

#include "tuner/space/space.hpp"

namespace cltune::cli {

/// One `-o FILE` or `-o NAME=FILE` of `run`.
struct OutputFile {
  /// Empty until name_outputs() has given it the next output that is free.
  std::string buffer;
  std::string path;
};

/// Throws InputError if a file cannot be written, or a file or an output comes twice.
[[nodiscard]] std::vector<OutputFile> output_files(const Problem& problem,
                                                   const std::vector<std::string>& flags);

/// Gives each file one of the case's outputs, and returns a note for each that is left out and
/// would be missed. Throws InputError if the case lacks one.
std::vector<std::string> name_outputs(const Space& space, std::vector<OutputFile>& files);

}  // namespace cltune::cli
