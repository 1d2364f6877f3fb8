#pragma once

#include <filesystem>
#include <optional>

#include "tuner/fpga/compile_flow.hpp"

namespace cltune {

struct CompileVerdict {
  /// Its message names no folder, so that it can be cached.
  CompileResult result;
  /// A fault of the machine that may pass.
  bool worth_retrying = false;
};

/// What became of the compile in `folder`. `status` is the last command's, as a shell gives it:
/// 128 plus the signal that ended it. Empty means that it vanished.
[[nodiscard]] CompileVerdict judge_compile(const std::filesystem::path& folder,
                                           std::optional<int> status, const CompileFlow& flow,
                                           const CompileRequest& request, const Board& board);

}  // namespace cltune
