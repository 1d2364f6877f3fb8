#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tuner/search/strategy.hpp"

namespace cltune {

/// A space whose every outcome is known. The order of a file's rows and columns leaves no trace.
struct RecordedSpace {
  /// For messages.
  std::string file;
  /// Sorted by name, which is in lower case with underscores between its words.
  std::vector<Axis> axes;
  ConfigList configs;
  /// One for each config. A failure has none, and at least one config works.
  std::vector<std::optional<double>> times;

  [[nodiscard]] double optimum() const;
};

/// From CSV text: a column for each parameter, `time_ms`, and optionally `status`. Throws
/// InputError with the file, the line and the cause.
[[nodiscard]] RecordedSpace parse_recorded_space(std::string_view text, const std::string& file);
[[nodiscard]] RecordedSpace read_recorded_space(const std::filesystem::path& path);

/// The outcomes of `other` in the axes of `space`, matched by name and value. Rows with a value
/// that `space` lacks are left out, and of rows that differ only in a parameter that it lacks, the
/// fastest counts. Throws InputError if `other` lacks a parameter that varies in `space`.
[[nodiscard]] Prior prior_from(const RecordedSpace& other, const RecordedSpace& space);

}  // namespace cltune
