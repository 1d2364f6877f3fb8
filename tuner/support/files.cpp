#include "tuner/support/files.hpp"

#include <fcntl.h>
#include <pwd.h>

#include <array>
#include <cstdlib>

#include "tuner/support/descriptor.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace fs = std::filesystem;
namespace {

bool write_all(const Descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(file.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

fs::path xdg_folder(const char* variable, const char* under_home) {
  if (const fs::path set = environment_variable(variable); set.is_absolute()) return set / "cltune";
  fs::path home = environment_variable("HOME");
  if (const passwd* user = home.empty() ? ::getpwuid(::getuid()) : nullptr) home = user->pw_dir;
  return home / under_home / "cltune";
}

}  // namespace

std::string read_file(const fs::path& path, std::size_t max_bytes) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw InputError("cannot read {}: {}", path.string(), last_system_error());
  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (true) {
    const ssize_t count = ::read(file.get(), block.data(), block.size());
    if (count == 0) return bytes;
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw InputError("cannot read {}: {}", path.string(), last_system_error());
    bytes.append(block.data(), count);
    if (bytes.size() > max_bytes) {
      throw InputError("{} is larger than the limit of {}", path.string(), format_bytes(max_bytes));
    }
  }
}

std::string read_text_file(const fs::path& path, std::size_t max_bytes) {
  return normalise_text(read_file(path, max_bytes));
}

void write_file(const fs::path& path, std::string_view bytes) {
  std::error_code ignored;
  const bool exists = fs::exists(path, ignored);
  // Renaming would replace a pipe or a device instead of writing to it.
  const bool in_place = exists && !fs::is_regular_file(path, ignored);
  const fs::path target = exists && !in_place ? fs::canonical(path) : path;
  const fs::path draft =
      in_place ? target : fs::path(fmt::format("{}.{}.partial", target.string(), ::getpid()));
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (file && write_all(file, bytes) &&
      (in_place || (::fsync(file.get()) == 0 && ::rename(draft.c_str(), target.c_str()) == 0))) {
    return;
  }
  const std::string cause = last_system_error();
  if (!in_place) fs::remove(draft, ignored);
  throw InputError("cannot write {}: {}", path.string(), cause);
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

fs::path user_data_folder() {
  return xdg_folder("XDG_DATA_HOME", ".local/share");
}

fs::path user_cache_folder() {
  return xdg_folder("XDG_CACHE_HOME", ".cache");
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = fs::temp_directory_path() / "cltune-XXXXXX";
  if (::mkdtemp(pattern.data()) == nullptr) {
    throw Error("cannot create {}: {}", pattern, last_system_error());
  }
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace cltune
