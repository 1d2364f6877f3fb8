#include "tuner/runtime/program_cache.hpp"

#include <unistd.h>

#include <algorithm>
#include <vector>

#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/hash.hpp"

namespace cltune {
namespace {

constexpr std::string_view kEntryExtension = ".program";

/// Drivers crash on a damaged binary, so each entry starts with this.
std::string seal_of(const std::string& key, std::string_view binary) {
  return fingerprint(key + fingerprint(binary));
}

}  // namespace

ProgramCache::ProgramCache(std::filesystem::path folder, std::uintmax_t most_bytes)
    : folder_(std::move(folder)), most_bytes_(most_bytes) {}

std::filesystem::path ProgramCache::default_folder() {
  const std::string refusal = environment_variable("CLTUNE_NO_PROGRAM_CACHE");
  return refusal.empty() || refusal == "0" ? user_cache_folder() / "programs" : "";
}

std::string ProgramCache::key_of(const Program& program, const Target& target) {
  return fingerprint(fmt::format("{}\n{}\n{}\n{}\n{}", target.key(), target.architecture,
                                 target.vector_width, program.options, program.text()));
}

std::filesystem::path ProgramCache::path_of(const std::string& key) const {
  return folder_ / (key + std::string(kEntryExtension));
}

std::optional<std::string> ProgramCache::find(const std::string& key) const {
  const std::filesystem::path path = path_of(key);
  std::error_code ignored;
  if (folder_.empty() || !std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  try {
    const std::string entry = read_file(path, most_bytes_);
    std::string binary = entry.substr(std::min(entry.size(), seal_of(key, "").size()));
    if (!entry.starts_with(seal_of(key, binary))) return std::nullopt;
    std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now(), ignored);
    return binary;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

BuiltProgram ProgramCache::load(Runtime& runtime, const Program& program) const {
  // The user's folder of binaries must get every program that is used.
  if (!runtime.device().binaries.empty()) return nullptr;
  const std::optional<std::string> binary = find(key_of(program, runtime.target()));
  try {
    return binary ? runtime.load(*binary, program.options) : nullptr;
  } catch (const Error&) {
    return nullptr;
  }
}

bool ProgramCache::can_keep() const {
  if (folder_.empty()) return false;
  std::error_code failure;
  // Whoever can write here can run code as the user.
  if (std::filesystem::create_directories(folder_, failure)) {
    std::filesystem::permissions(folder_, std::filesystem::perms::owner_all, failure);
  }
  return !failure && ::access(folder_.c_str(), W_OK) == 0;
}

void ProgramCache::keep(const std::string& key, std::string_view binary) const {
  if (binary.empty() || !can_keep()) return;
  // Writing would follow a link, or wait on a pipe.
  forget(key);
  try {
    write_file(path_of(key), seal_of(key, binary).append(binary));
  } catch (const std::runtime_error&) {
    // The program is compiled again next time.
  }
}

void ProgramCache::forget(const std::string& key) const {
  std::error_code ignored;
  if (!folder_.empty()) std::filesystem::remove(path_of(key), ignored);
}

void ProgramCache::trim() const {
  struct Entry {
    std::filesystem::file_time_type used;
    std::uintmax_t bytes;
    std::filesystem::path path;
  };
  std::vector<Entry> entries;
  std::error_code failure;
  for (std::filesystem::directory_iterator file(folder_, failure), end; !failure && file != end;
       file.increment(failure)) {
    // This includes the drafts of a process that was killed.
    if (file->path().filename().string().find(kEntryExtension) == std::string::npos) continue;
    std::error_code gone;
    const std::uintmax_t bytes = file->file_size(gone);
    if (!gone) entries.push_back({file->last_write_time(gone), bytes, file->path()});
  }
  std::ranges::sort(entries, std::greater(), &Entry::used);
  std::uintmax_t total = 0;
  for (const Entry& entry : entries) {
    total += entry.bytes;
    if (total > most_bytes_) std::filesystem::remove(entry.path, failure);
  }
}

}  // namespace cltune
