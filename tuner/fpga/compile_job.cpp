#include "tuner/fpga/compile_job.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>
#include <fstream>

#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"

// Beside work/<key>/ lies <key>.lock, which only the job holds. In it, each command has
//   step-N.machine  where it was started; the file's time says when
//   step-N.lock     inherited by the compiler, so held for as long as any of it runs
//   step-N.group    its process group
//   step-N.status   its exit status, once it has one

namespace cltune {
namespace fs = std::filesystem;
namespace {

/// Only a parent learns an exit status, so the compiler gets one that outlives us. The script is
/// constant: the command reaches it as arguments, which the shell passes on untouched.
constexpr const char* kStepKeeper = R"(echo $$ >"$0.group"; "$@"; echo $? >"$0.status")";
constexpr int kStepLockDescriptor = 9;

fs::path work_folder(const CompileCache& cache, const std::string& key) {
  return cache.folder() / "work" / key;
}

[[noreturn]] void refuse_cache(const CompileCache& cache, const std::string& cause) {
  throw InputError("cannot write to the compile cache {}: {}; choose another with --compile-cache",
                   cache.folder().string(), cause);
}

/// Empty unless the file has a whole line.
std::string whole_line_of(const fs::path& path) {
  std::ifstream file(path);
  std::string line;
  return std::getline(file, line).good() ? line : "";
}

/// The same for processes to which a process id means the same.
std::string process_id_scope() {
  std::error_code ignored;
  return fmt::format("{} {}", whole_line_of("/proc/sys/kernel/random/boot_id"),
                     fs::read_symlink("/proc/self/ns/pid", ignored).string());
}

double seconds_between_files(const fs::path& first, const fs::path& second) {
  std::error_code error;
  const auto began = fs::last_write_time(first, error);
  if (error) return 0;
  auto ended = fs::last_write_time(second, error);
  if (error) ended = fs::file_time_type::clock::now();
  return std::max(0.0, std::chrono::duration<double>(ended - began).count());
}

}  // namespace

std::unique_ptr<CompileJob> CompileJob::claim(const CompileCache& cache,
                                              const CompileRequest& request,
                                              const Toolchain& toolchain) {
  const fs::path path = work_folder(cache, compile_key(request, toolchain)) += ".lock";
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
  return std::make_unique<CompileJob>(cache, request, toolchain, std::move(lock));
}

bool CompileJob::was_begun(const CompileCache& cache, const std::string& key) {
  std::error_code ignored;
  return fs::exists(work_folder(cache, key), ignored);
}

CompileJob::CompileJob(CompileCache cache, CompileRequest request, Toolchain toolchain,
                       Descriptor claim)
    : cache_(std::move(cache)),
      request_(std::move(request)),
      toolchain_(std::move(toolchain)),
      claim_(std::move(claim)),
      flow_(toolchain_.vendor == "intel" ? intel_flow(request_, toolchain_)
                                         : amd_flow(request_, toolchain_)),
      folder_(work_folder(cache_, compile_key(request_, toolchain_))) {}

CompileJob::~CompileJob() {
  std::error_code ignored;
  // What has finished unnoticed stays, for the next job to adopt.
  if (active_ && step_is_running() && end_step()) fs::remove_all(folder_, ignored);
  fs::remove(fs::path(folder_) += ".lock", ignored);
}

fs::path CompileJob::step_file(const char* extension) const {
  return folder_ / fmt::format("step-{}{}", step_, extension);
}

std::optional<int> CompileJob::step_status() const {
  const auto status = parse_integer(whole_line_of(step_file(".status")));
  return status ? std::optional(static_cast<int>(*status)) : std::nullopt;
}

bool CompileJob::step_is_running() {
  if (child_) return !child_->poll();
  // A daemon that the compiler left behind may hold the lock for ever.
  if (step_status()) return false;
  const Descriptor lock(::open(step_file(".lock").c_str(), O_RDONLY | O_CLOEXEC));
  return lock && ::flock(lock.get(), LOCK_SH | LOCK_NB) != 0;
}

double CompileJob::seconds() const {
  return earlier_steps_s_ +
         std::chrono::duration<double>(std::chrono::steady_clock::now() - step_began_).count();
}

bool CompileJob::adopt() {
  // Finds the last step that was started.
  for (step_ = flow_.commands.size() - 1; step_ > 0 && !fs::exists(step_file(".machine"));) --step_;
  active_ = step_is_running() || step_status().has_value();
  if (!active_) return false;
  for (std::size_t earlier = 0; earlier < step_; ++earlier) {
    earlier_steps_s_ += seconds_between_files(folder_ / fmt::format("step-{}.machine", earlier),
                                              folder_ / fmt::format("step-{}.status", earlier));
  }
  const std::chrono::duration<double> age(
      seconds_between_files(step_file(".machine"), step_file(".status")));
  step_began_ =
      std::chrono::steady_clock::now() - std::chrono::duration_cast<std::chrono::nanoseconds>(age);
  return true;
}

void CompileJob::start() {
  std::error_code error;
  fs::remove_all(folder_, error);
  if (!error) fs::create_directories(folder_, error);
  if (error) refuse_cache(cache_, error.message());
  write_file(folder_ / kDesignSource, request_.source);
  step_ = 0;
  start_step();
  active_ = true;
}

void CompileJob::start_step() {
  const Descriptor log(
      ::open((folder_ / kCompileLog).c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  const Descriptor lock(::open(step_file(".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!log || !lock || ::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    refuse_cache(cache_, last_system_error());
  }
  write_file(step_file(".machine"), process_id_scope() + "\n");
  std::vector<std::string> arguments{"/bin/sh", "-c", kStepKeeper, step_file("").filename(),
                                     fs::absolute(toolchain_.program)};
  const std::vector<std::string>& command = flow_.commands[step_];
  arguments.insert(arguments.end(), command.begin() + 1, command.end());
  step_began_ = std::chrono::steady_clock::now();
  child_.emplace(ChildProcess::Options{.arguments = std::move(arguments),
                                       .descriptors = {{log.get(), STDOUT_FILENO},
                                                       {log.get(), STDERR_FILENO},
                                                       {lock.get(), kStepLockDescriptor}},
                                       .folder = folder_});
}

bool CompileJob::end_step() {
  if (child_) {
    child_->kill();
    return true;
  }
  // The step's lock is held, so the group lives and its number has not been given to another.
  const std::int64_t group = parse_integer(whole_line_of(step_file(".group"))).value_or(0);
  return group > 1 && whole_line_of(step_file(".machine")) == process_id_scope() &&
         ::kill(-static_cast<pid_t>(group), SIGKILL) == 0;
}

std::optional<CompileVerdict> CompileJob::poll(const Board& board, double timeout_s) {
  if (step_is_running()) {
    if (seconds() <= timeout_s) return std::nullopt;
    CompileVerdict verdict{
        .result = {.timed_out = true,
                   .message = fmt::format("{} did not finish in {:g} s; raise --build-timeout",
                                          toolchain_.name, timeout_s),
                   .seconds = timeout_s}};
    if (end_step()) return conclude(std::move(verdict));
    active_ = false;
    verdict.result.message += fmt::format("; it goes on elsewhere, in {}", folder_.string());
    return verdict;
  }
  const std::optional<int> status = step_status();
  // By the files, since we may have looked long after it ended.
  const double total_s =
      earlier_steps_s_ + seconds_between_files(step_file(".machine"), step_file(".status"));
  if (status == 0 && step_ + 1 < flow_.commands.size()) {
    earlier_steps_s_ = total_s;
    ++step_;
    start_step();
    return std::nullopt;
  }
  CompileVerdict verdict = judge_compile(folder_, status, flow_, request_, board);
  verdict.result.seconds = total_s;
  return conclude(std::move(verdict));
}

CompileVerdict CompileJob::conclude(CompileVerdict verdict) {
  active_ = false;
  CompileResult& result = verdict.result;
  result.compiler = fmt::format("{} {}", toolchain_.name, toolchain_.version);
  result.commands = flow_.commands;
  std::error_code ignored;
  const fs::path fault_log = fs::path(folder_) += ".log";
  if (result.failure == CompileFailure::machine_fault) {
    fs::rename(folder_ / kCompileLog, fault_log, ignored);
    result.message += fmt::format("; the log is {}", fault_log.string());
  } else {
    std::vector<fs::path> kept{kDesignSource, kCompileLog};
    kept.insert(kept.end(), flow_.reports.begin(), flow_.reports.end());
    if (!result.worked()) kept.insert(kept.end(), flow_.logs.begin(), flow_.logs.end());
    result = cache_.add(request_, toolchain_, result, folder_, kept);
    fs::remove(fault_log, ignored);
  }
  fs::remove_all(folder_, ignored);
  return verdict;
}

}  // namespace cltune
