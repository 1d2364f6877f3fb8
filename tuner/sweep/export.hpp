#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "tuner/sweep/winner_query.hpp"

namespace cltune {

enum class ExportFormat : std::uint8_t { header, json, csv, t4 };

[[nodiscard]] std::string name_of(ExportFormat format);
/// The format of that name; with no name, the one that the file's extension stands for.
/// Throws InputError.
[[nodiscard]] ExportFormat export_format(const std::string& name,
                                         const std::filesystem::path& file);

struct ExportOptions {
  WinnerQuery query;
  ExportFormat format = ExportFormat::header;
  /// Words that names_target() takes. See choose_for_export().
  std::vector<std::string> required;
  /// For a header. See HeaderOptions.
  std::string prefix;
  bool parameters_only = false;
  std::string stem;
  /// For a results file: how many trials it lists for each result.
  std::size_t most_trials = 0;
  /// With either, the winners' binaries go beside a header. See Device.
  std::string binaries;
  std::string offline_compiler;
};

struct Export {
  std::string text;
  /// What goes beside it, by file name: texts, and files to copy.
  std::map<std::string, std::string> texts;
  std::map<std::string, std::string> copies;
  std::size_t results = 0;
  /// The problem's flattened sources, whose files it must not replace.
  std::string sources;
  bool has_binaries = false;
};

/// A header, a results file or a table; a T4 file is write_t4()'s. Adds to `warnings` even if it
/// then fails. Throws Error if there is nothing to export or a required device has a gap.
[[nodiscard]] Export make_export(const Store& store, const ExportOptions& options,
                                 std::vector<std::string>& warnings);

struct ExportedFile {
  std::filesystem::path path;
  bool is_changed = false;
};

/// Leaves untouched each file that is already as it should be. The output itself is listed first.
/// Throws InputError, before it writes anything, if a file would replace the store.
std::vector<ExportedFile> write_export(const Export& exported, const std::filesystem::path& output,
                                       const Store& store);

}  // namespace cltune
