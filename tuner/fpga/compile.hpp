#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tuner/fpga/report.hpp"

namespace cltune {

enum class CompileStage : std::uint8_t { estimate, full };

/// What a design is, to a compiler. It holds no run-time value.
struct CompileRequest {
  CompileStage stage = CompileStage::estimate;
  /// One flattened source with its macros.
  std::string source;
  /// The problem's build options, as words.
  std::vector<std::string> options;
  std::vector<std::string> kernels;
  /// Copies of each kernel, which AMD's flow makes at link time.
  int copies = 1;
  /// The board package or platform.
  std::string package;
  /// The placer's seed; empty leaves the compiler's default.
  std::optional<int> seed;
  /// The user's own flags for the compiler.
  std::vector<std::string> flags;
  /// Kept with the result for people and later lookups; no part of its identity.
  std::string label;
};

struct CompileResult {
  /// Empty if it worked or timed out.
  std::optional<CompileFailure> failure;
  bool timed_out = false;
  std::string exhausted_resource;
  /// The cause of a failure in the compiler's words, and where its whole log is.
  std::string message;
  /// As on_board() gives them, merged over the stage's reports.
  FpgaFigures figures;
  /// The .aocx or .xclbin of a full compile that worked.
  std::filesystem::path bitstream;
  /// The compiler's name and version, and the commands that it was given.
  std::string compiler;
  std::vector<std::vector<std::string>> commands;
  double seconds = 0;

  [[nodiscard]] bool worked() const { return !failure && !timed_out; }
};

}  // namespace cltune
