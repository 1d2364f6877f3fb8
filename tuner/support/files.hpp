#pragma once

#include <cstddef>
#include <filesystem>
#include <limits>
#include <string>
#include <string_view>

namespace cltune {

/// The file's bytes. Throws InputError if it is unreadable or longer than `max_bytes`.
[[nodiscard]] std::string read_file(
    const std::filesystem::path& path,
    std::size_t max_bytes = std::numeric_limits<std::size_t>::max());

/// The file as UTF-8 with "\n" line ends, whichever byte-order mark and line ends it was saved
/// with.
[[nodiscard]] std::string read_text_file(const std::filesystem::path& path, std::size_t max_bytes);

/// Replaces the file in one step, so that a failure leaves the old contents.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// `cltune/` in the user's XDG data folder.
[[nodiscard]] std::filesystem::path user_data_folder();
/// The same in the XDG cache folder.
[[nodiscard]] std::filesystem::path user_cache_folder();

/// The variable's value; empty if it is not set.
[[nodiscard]] std::string environment_variable(const char* name);

/// A new folder that is removed, with its contents, on destruction.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path operator/(const std::filesystem::path& name) const {
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

}  // namespace cltune
