#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tuner/space/problem.hpp"

namespace cltune {

[[nodiscard]] std::vector<std::string> builtin_problem_names();

/// A built-in problem by its name, or else a problem file. Throws InputError.
[[nodiscard]] Problem load_problem(const std::string& name_or_path);

/// An embedded problem file by its path in the source tree, such as "spaces/probes/copy.json".
[[nodiscard]] Problem load_embedded_problem(const std::string& path);

/// Throws InputError if a command's output would replace a kernel or a problem file.
void protect_users_source(const std::filesystem::path& output);

}  // namespace cltune
