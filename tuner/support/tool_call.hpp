#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace cltune {

/// What a tool printed, and how it went wrong, if it did.
struct ToolAnswer {
  std::string output;
  std::string trouble;
  bool hung = false;
};

/// Runs a program to its end, in a temporary folder, since some leave logs wherever they run.
[[nodiscard]] ToolAnswer ask_tool(const std::vector<std::string>& arguments,
                                  std::chrono::milliseconds patience);

}  // namespace cltune
