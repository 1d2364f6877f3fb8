#include "results/shipped.hpp"

#include <algorithm>
#include <mutex>

#include "tuner/support/embedded.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

/// By file name.
std::map<std::string, std::string> shipped_texts() {
  std::map<std::string, std::string> texts;
  const std::string folder = environment_variable("CLTUNE_SHIPPED");
  if (folder.empty()) {
    for (const auto& [name, text] : embedded_files()) {
      if (name.starts_with("results/shipped/")) texts.emplace(name, text);
    }
    return texts;
  }
  std::error_code failure;
  for (const auto& entry : std::filesystem::directory_iterator(folder, failure)) {
    if (entry.path().extension() == ".json") texts[entry.path()] = normalise_text(read_file(entry));
  }
  if (failure) throw InputError("cannot read CLTUNE_SHIPPED, {}: {}", folder, failure.message());
  return texts;
}

/// Parsing takes far longer than a look for the words.
std::vector<ResultsFile> shipped_files_with(const std::string& words) {
  std::vector<ResultsFile> files;
  for (const auto& [name, text] : shipped_texts()) {
    if (text.find(words) == std::string::npos) continue;
    for (StudyRecord& record : files.emplace_back(read_results_file(text, name)).records) {
      record.study.imported_from = record.result->study.imported_from = Study::kShipped;
    }
  }
  return files;
}

}  // namespace

std::vector<ResultsFile> read_shipped_files() {
  return shipped_files_with("");
}

const std::vector<StudyRecord>& shipped_records(const std::string& problem) {
  static const std::vector<StudyRecord> kNone;
  const std::string refusal = environment_variable("CLTUNE_NO_SHIPPED");
  if (!refusal.empty() && refusal != "0") return kNone;
  static std::mutex mutex;
  static std::map<std::string, std::vector<StudyRecord>> known;
  const std::scoped_lock lock(mutex);
  if (const auto found = known.find(problem); found != known.end()) return found->second;
  std::vector<StudyRecord> records;
  for (ResultsFile& file : shipped_files_with(to_text(problem))) {
    if (file.problem.name == problem) std::ranges::move(file.records, std::back_inserter(records));
  }
  return known[problem] = std::move(records);
}

}  // namespace cltune
