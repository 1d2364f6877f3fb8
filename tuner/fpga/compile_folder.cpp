#include "tuner/fpga/compile_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <fstream>

#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"

// Beside work/<key>/ lies <key>.lock, which is the claim.

namespace cltune {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void refuse_cache(const CompileCache& cache, const std::string& cause) {
  throw InputError("cannot write to the compile cache {}: {}; choose another with --compile-cache",
                   cache.folder().string(), cause);
}

}  // namespace

std::string whole_line_of(const fs::path& path) {
  std::ifstream file(path);
  std::string line;
  return std::getline(file, line).good() ? line : "";
}

double seconds_between_files(const fs::path& first, const fs::path& second) {
  std::error_code error;
  const auto began = fs::last_write_time(first, error);
  if (error) return 0;
  auto ended = fs::last_write_time(second, error);
  if (error) ended = fs::file_time_type::clock::now();
  return std::max(0.0, std::chrono::duration<double>(ended - began).count());
}

std::unique_ptr<CompileFolder> CompileFolder::claim(const CompileCache& cache,
                                                    const CompileRequest& request,
                                                    const Toolchain& toolchain) {
  const fs::path path = path_of(cache, compile_key(request, toolchain)) += ".lock";
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (error) refuse_cache(cache, error.message());
  Descriptor lock(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!lock) refuse_cache(cache, last_system_error());
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno == EWOULDBLOCK) return nullptr;
    refuse_cache(cache, "cannot lock files there: " + last_system_error());
  }
  // The last holder removes the file, perhaps after we opened it.
  struct stat held {};
  struct stat named {};
  if (::fstat(lock.get(), &held) != 0 || ::stat(path.c_str(), &named) != 0 ||
      held.st_ino != named.st_ino) {
    return nullptr;
  }
  return std::make_unique<CompileFolder>(cache, request, toolchain, std::move(lock));
}

fs::path CompileFolder::path_of(const CompileCache& cache, const std::string& key) {
  return cache.folder() / "work" / key;
}

CompileFolder::CompileFolder(CompileCache cache, CompileRequest request, Toolchain toolchain,
                             Descriptor claim)
    : cache_(std::move(cache)),
      request_(std::move(request)),
      toolchain_(std::move(toolchain)),
      claim_(std::move(claim)),
      flow_(toolchain_.vendor == "intel" ? intel_flow(request_, toolchain_)
                                         : amd_flow(request_, toolchain_)),
      path_(path_of(cache_, compile_key(request_, toolchain_))) {}

CompileFolder::~CompileFolder() {
  std::error_code ignored;
  fs::remove(fs::path(path_) += ".lock", ignored);
}

std::vector<std::string> CompileFolder::command(std::size_t step) const {
  std::vector<std::string> words = flow_.commands.at(step);
  words.front() = fs::absolute(toolchain_.program);
  return words;
}

void CompileFolder::renew() const {
  std::error_code error;
  fs::remove_all(path_, error);
  if (!error) fs::create_directories(path_, error);
  if (error) refuse(error.message());
  write_file(path_ / kDesignSource, request_.source);
}

void CompileFolder::refuse(const std::string& cause) const {
  refuse_cache(cache_, cause);
}

CompileVerdict CompileFolder::judge(std::optional<int> status, const Board& board) const {
  return judge_compile(path_, status, flow_, request_, board);
}

CompileVerdict CompileFolder::out_of_time(double timeout_s) const {
  return {.result = {.timed_out = true,
                     .message = fmt::format("{} did not finish in {:g} s; raise --build-timeout",
                                            toolchain_.name, timeout_s),
                     .seconds = timeout_s}};
}

CompileVerdict CompileFolder::conclude(CompileVerdict verdict) const {
  CompileResult& result = verdict.result;
  result.compiler = fmt::format("{} {}", toolchain_.name, toolchain_.version);
  result.commands = flow_.commands;
  std::error_code absent;
  const fs::path fault_log = fs::path(path_) += ".log";
  if (result.failure == CompileFailure::machine_fault) {
    fs::rename(path_ / kCompileLog, fault_log, absent);
    // A batch job may never have begun.
    if (!absent) result.message += fmt::format("; the log is {}", fault_log.string());
  } else {
    std::vector<fs::path> kept{kDesignSource, kCompileLog};
    kept.insert(kept.end(), flow_.reports.begin(), flow_.reports.end());
    if (!result.worked()) kept.insert(kept.end(), flow_.logs.begin(), flow_.logs.end());
    result = cache_.add(request_, toolchain_, result, path_, kept);
    fs::remove(fault_log, absent);
  }
  fs::remove_all(path_, absent);
  return verdict;
}

}  // namespace cltune
