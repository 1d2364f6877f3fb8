#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cltune {

/// /sys/class/NAME, or the same under CLTUNE_SYSFS.
[[nodiscard]] std::filesystem::path sysfs_class(const std::string& name);

/// The folder's entries in order; none if it is missing.
[[nodiscard]] std::vector<std::filesystem::path> sysfs_entries(const std::filesystem::path& folder);

[[nodiscard]] bool sysfs_has(const std::filesystem::path& file);

/// The attribute's text, trimmed; empty if it cannot be read.
[[nodiscard]] std::string sysfs_text(const std::filesystem::path& file);

/// Throws MeterError, which says how to get permission if that is what is missing.
[[nodiscard]] double sysfs_number(const std::filesystem::path& file);

}  // namespace cltune
