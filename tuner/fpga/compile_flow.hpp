#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tuner/fpga/compile.hpp"
#include "tuner/fpga/toolchain.hpp"

namespace cltune {

inline constexpr const char* kDesignSource = "design.cl";
/// All that the commands printed.
inline constexpr const char* kCompileLog = "compile.log";

/// What a vendor's compiler is told and what it leaves. Paths are relative to the folder where it
/// runs, so that none of them reaches the cache or the vendor's own scripts.
struct CompileFlow {
  /// To be run in order. Each starts with the compiler's bare name.
  std::vector<std::vector<std::string>> commands;
  /// Empty for an estimate.
  std::filesystem::path bitstream;
  /// Worth keeping, where they exist.
  std::vector<std::filesystem::path> reports;
  /// Of the tools that the compiler calls, which may say more about a failure than it does.
  std::vector<std::filesystem::path> logs;
  /// Throws Error if the reports in the folder are missing or unreadable.
  FpgaFigures (*read_figures)(const std::filesystem::path& folder, const CompileRequest& request,
                              const Board& board) = nullptr;
};

[[nodiscard]] CompileFlow intel_flow(const CompileRequest& request, const Toolchain& toolchain);
[[nodiscard]] CompileFlow amd_flow(const CompileRequest& request, const Toolchain& toolchain);

/// A report's figures on the board. Throws Error unless it gives all four resources.
[[nodiscard]] FpgaFigures read_resource_report(const std::filesystem::path& path,
                                               const Board& board);

}  // namespace cltune
