#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "results/records.hpp"

// The text form of a problem's winners, which projects check in. See docs/export.md.
namespace cltune {

/// The member that marks a results file, and holds the version of its format.
inline constexpr std::string_view kResultsFileMark = "cltune_results";
inline constexpr int kResultsFileVersion = 1;

struct ResultsFile {
  Problem problem;
  /// Each has a result, and its trials in the order tried.
  std::vector<StudyRecord> records;
  /// What was measured of each target, by its key and then by name.
  std::map<std::string, std::map<std::string, double>> facts;
};

/// Whether the text claims to be a results file, as opposed to other JSON.
[[nodiscard]] bool is_results_file(std::string_view text);

/// Throws InputError with the file, the line and the cause.
[[nodiscard]] ResultsFile read_results_file(std::string_view text, const std::string& file_name);

/// Lists up to `most_trials` of each record's trials, evenly spaced, but always the winner, the
/// baseline and other devices' winners; with 0, none. Leaves out all that names a place here.
[[nodiscard]] std::string write_results_file(const ResultsFile& file, std::size_t most_trials);

}  // namespace cltune
