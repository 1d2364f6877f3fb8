#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tuner/space/problem.hpp"
#include "tuner/support/json_document.hpp"

namespace cltune {

/// Gives what a problem file names, relative to that file. Each throws InputError.
struct ProblemFiles {
  /// A source, with the includes that lie beside it or in the folders pasted in.
  std::function<std::string(const std::string& name, const std::vector<std::string>& folders)>
      source;
  /// An NPY file or an image; with `is_raw`, any file as a row of u8.
  std::function<DataFile(const std::string& name, bool is_raw)> data;
};

/// Takes a problem file or a T1 file. Throws InputError with the file, the line and the cause.
[[nodiscard]] Problem parse_problem(const std::string& text, const std::string& file_name,
                                    const ProblemFiles& files);

/// The same from a problem file's document. It leaves the problem's `text` empty.
[[nodiscard]] Problem read_problem(const JsonNode& own, const std::string& file_name,
                                   const ProblemFiles& files);

}  // namespace cltune
