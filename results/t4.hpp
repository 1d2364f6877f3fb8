#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "results/records.hpp"

// T4, the Auto-Tuning Association's format for results. See docs/t4.md.
namespace cltune {

struct T4File {
  StudyRecord record;
  /// Whether the file says which study it holds, as cltune's do. If not, the record's study has
  /// only a date and perhaps a device's name, and needs `name_foreign_study`.
  bool names_study = false;
  /// The fields and the results that were left out, and why.
  std::vector<std::string> notes;
};

/// Throws InputError with the file, the place and the cause.
[[nodiscard]] T4File read_t4(std::string_view text, const std::string& file_name);

/// Makes the study that of another tuner's trials. An empty `device` keeps the file's own.
void name_foreign_study(Study& study, const std::string& problem, const std::string& device,
                        const std::string& device_type, const Case& the_case);

[[nodiscard]] std::string write_t4(const StudyRecord& record);

}  // namespace cltune
