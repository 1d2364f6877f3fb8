#pragma once

#include <string>
#include <vector>

#include "results/records.hpp"

namespace cltune {

/// What it takes to make a winning FPGA design again. The files lie side by side.
struct ExportedDesign {
  /// Parts of the names that drivers give to the cards that it is for.
  std::vector<std::string> cards;
  std::string source_file;
  std::string source;
  std::string bitstream_file;
  /// For a POSIX shell.
  std::string command;
};

/// `stem` starts the files' names.
[[nodiscard]] ExportedDesign exported_design(const Space& space, ConfigView config,
                                             const std::string& stem);

}  // namespace cltune
