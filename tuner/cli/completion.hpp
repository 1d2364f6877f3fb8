#pragma once

#include <CLI/CLI.hpp>
#include <string>
#include <vector>

namespace cltune::cli {

/// The shells' scripts call `cltune --complete WORD...` with what has been typed after "cltune".
inline constexpr std::string_view kCompleteFlag = "--complete";

/// Prints "files" if a file's name may be the last word and "words" if not, and then the other
/// ways to finish that word, one to a line.
void print_completions(const CLI::App& app, const std::vector<std::string>& words);

/// The commands that --help lists.
[[nodiscard]] std::vector<const CLI::App*> listed_commands(const CLI::App& app);

}  // namespace cltune::cli
