#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace cltune {

inline constexpr std::size_t kMostSourceBytes = 16 << 20;

/// A file's text; empty if there is no such file.
using FileReader = std::function<std::optional<std::string>(const std::filesystem::path&)>;

[[nodiscard]] std::optional<std::string> read_source_from_disk(const std::filesystem::path& path);
[[nodiscard]] std::optional<std::string> read_embedded_source(const std::filesystem::path& path);

/// The file with its includes, from beside it or from the folders, pasted in, because some drivers'
/// caches miss a changed include. `#line` marks keep compilers' messages at the user's lines, and
/// hold no folder, so that moving the files changes nothing. A "cltune/..." header that is in none
/// of those places is the embedded one. Throws InputError.
[[nodiscard]] std::string flatten_source(const std::filesystem::path& path, const FileReader& read,
                                         const std::vector<std::filesystem::path>& folders = {});

/// The log of a build of flattened source, with the user's files in place of "<kernel>", which is
/// what NVIDIA's compiler calls them all.
[[nodiscard]] std::string with_file_names(const std::string& log, const std::string& source);

}  // namespace cltune
