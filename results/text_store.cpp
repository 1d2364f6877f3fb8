#include "results/text_store.hpp"

#include <fstream>

#include "results/shipped.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

constexpr std::size_t kMostResultsFileBytes = std::size_t{512} << 20;

/// The contents decide; the name only where they cannot.
bool is_meant_as_json(const std::filesystem::path& path) {
  std::string start(64, '\0');
  std::error_code ignored;
  std::ifstream file;
  if (std::filesystem::is_regular_file(path, ignored)) file.open(path, std::ios::binary);
  start.resize(file.read(start.data(), std::ssize(start)).gcount());
  if (start.starts_with("SQLite format 3")) return false;
  return to_lower(path.extension().string()) == ".json" ||
         trim(normalise_text(start)).starts_with('{');
}

}  // namespace

std::optional<std::vector<ResultsFile>> read_text_store(const std::filesystem::path& path,
                                                        Database::Access access) {
  const bool is_shipped = path.native() == Study::kShipped;
  if (access == Database::Access::inspect || (!is_shipped && !is_meant_as_json(path))) {
    return std::nullopt;
  }
  if (access == Database::Access::write) {
    throw InputError(
        "{} names {}, which can only be read; give --db a database, and write results files with "
        "\"cltune export\"",
        path.string(), is_shipped ? "the results that come with cltune" : "a results file");
  }
  if (is_shipped) return read_shipped_files();
  return std::vector{read_results_file(read_text_file(path, kMostResultsFileBytes), path)};
}

}  // namespace cltune
