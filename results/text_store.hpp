#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "results/database.hpp"
#include "results/results_file.hpp"

namespace cltune {

/// What the path holds, if it is a results file or the word "shipped" and not a database.
/// Throws InputError if it is and `access` is to write.
[[nodiscard]] std::optional<std::vector<ResultsFile>> read_text_store(
    const std::filesystem::path& path, Database::Access access);

}  // namespace cltune
