#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cltune {

struct DraftRequest {
  /// The kernel's file, as the problem file should name it.
  std::string source_name = "kernel.cl";
  /// Empty to let the draft choose.
  std::string kernel;
  /// "NAME" or "NAME=VALUE": macros that are settled, and so not tuned.
  std::vector<std::string> defines;
  std::vector<std::string> include_folders;
  /// The value of "$schema"; empty for none.
  std::string schema;
};

struct Guess {
  std::string subject;
  std::string text;
};

struct Draft {
  /// The problem file: JSON with comments.
  std::string text;
  std::string kernel;
  std::vector<std::string> other_kernels;
  /// The plain twin; empty if results are checked against the baseline config.
  std::string reference;
  std::vector<Guess> guesses;
  /// What probably needs an edit before the draft runs.
  std::vector<std::string> warnings;
};

/// Drafts a problem file for OpenCL C whose includes are pasted in. Takes any bytes, in bounded
/// time and depth. The draft always parses. Throws InputError.
[[nodiscard]] Draft draft_problem(std::string_view source, const DraftRequest& request);

}  // namespace cltune
