#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cltune {

/// A vendor's compiler that is ready to run: Intel's aoc or AMD's v++.
struct Toolchain {
  /// "intel" or "xilinx".
  std::string vendor;
  std::filesystem::path program;
  /// "aoc" or "v++".
  std::string name;
  /// With its build, as in "19.4.0 Build 64".
  std::string version;
  /// The board packages or platforms that it can compile for.
  std::vector<std::string> packages;
};

struct ToolchainSearch {
  std::optional<Toolchain> toolchain;
  /// If there is none: why, and what to do. "aoc is in /opt/intel/hld but not set up; source ...".
  std::string obstacle;
};

/// Waits up to `patience` for each answer of a tool.
[[nodiscard]] ToolchainSearch find_toolchain(
    const std::string& vendor, std::chrono::milliseconds patience = std::chrono::minutes(2));

}  // namespace cltune
