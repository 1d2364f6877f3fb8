#include "tuner/fpga/local_compile.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <csignal>

#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"

// In the folder, each command has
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

/// The same for processes to which a process id means the same.
std::string process_id_scope() {
  std::error_code ignored;
  return fmt::format("{} {}", whole_line_of("/proc/sys/kernel/random/boot_id"),
                     fs::read_symlink("/proc/self/ns/pid", ignored).string());
}

}  // namespace

LocalCompile::~LocalCompile() {
  std::error_code ignored;
  // What has finished unnoticed stays, for the next job to adopt.
  if (active_ && step_is_running() && end_step()) fs::remove_all(folder_.path(), ignored);
}

fs::path LocalCompile::step_file(const char* extension) const {
  return folder_.path() / fmt::format("step-{}{}", step_, extension);
}

std::optional<int> LocalCompile::step_status() const {
  const auto status = parse_integer(whole_line_of(step_file(".status")));
  return status ? std::optional(static_cast<int>(*status)) : std::nullopt;
}

bool LocalCompile::step_is_running() {
  if (child_) return !child_->poll();
  // A daemon that the compiler left behind may hold the lock for ever.
  if (step_status()) return false;
  const Descriptor lock(::open(step_file(".lock").c_str(), O_RDONLY | O_CLOEXEC));
  return lock && ::flock(lock.get(), LOCK_SH | LOCK_NB) != 0;
}

double LocalCompile::seconds() const {
  return earlier_steps_s_ +
         std::chrono::duration<double>(std::chrono::steady_clock::now() - step_began_).count();
}

bool LocalCompile::adopt() {
  // Finds the last step that was started.
  for (step_ = folder_.step_count() - 1; step_ > 0 && !fs::exists(step_file(".machine"));) --step_;
  active_ = step_is_running() || step_status().has_value();
  if (!active_) return false;
  for (std::size_t earlier = 0; earlier < step_; ++earlier) {
    earlier_steps_s_ +=
        seconds_between_files(folder_.path() / fmt::format("step-{}.machine", earlier),
                              folder_.path() / fmt::format("step-{}.status", earlier));
  }
  const std::chrono::duration<double> age(
      seconds_between_files(step_file(".machine"), step_file(".status")));
  step_began_ =
      std::chrono::steady_clock::now() - std::chrono::duration_cast<std::chrono::nanoseconds>(age);
  return true;
}

void LocalCompile::start() {
  folder_.renew();
  step_ = 0;
  start_step();
  active_ = true;
}

void LocalCompile::start_step() {
  const Descriptor log(::open((folder_.path() / kCompileLog).c_str(),
                              O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  const Descriptor lock(::open(step_file(".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!log || !lock || ::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    folder_.refuse(last_system_error());
  }
  write_file(step_file(".machine"), process_id_scope() + "\n");
  std::vector<std::string> arguments{"/bin/sh", "-c", kStepKeeper, step_file("").filename()};
  std::ranges::move(folder_.command(step_), std::back_inserter(arguments));
  step_began_ = std::chrono::steady_clock::now();
  child_.emplace(ChildProcess::Options{.arguments = std::move(arguments),
                                       .descriptors = {{log.get(), STDOUT_FILENO},
                                                       {log.get(), STDERR_FILENO},
                                                       {lock.get(), kStepLockDescriptor}},
                                       .folder = folder_.path()});
}

bool LocalCompile::end_step() {
  if (child_) {
    child_->kill();
    return true;
  }
  // The step's lock is held, so the group lives and its number has not been given to another.
  const std::int64_t group = parse_integer(whole_line_of(step_file(".group"))).value_or(0);
  return group > 1 && whole_line_of(step_file(".machine")) == process_id_scope() &&
         ::kill(-static_cast<pid_t>(group), SIGKILL) == 0;
}

std::optional<CompileVerdict> LocalCompile::poll(const Board& board) {
  if (step_is_running()) {
    if (seconds() <= timeout_s_) return std::nullopt;
    active_ = false;
    CompileVerdict verdict = folder_.out_of_time(timeout_s_);
    if (end_step()) return folder_.conclude(std::move(verdict));
    verdict.result.message += fmt::format("; it goes on elsewhere, in {}", folder_.path().string());
    return verdict;
  }
  const std::optional<int> status = step_status();
  // By the files, since we may have looked long after it ended.
  const double total_s =
      earlier_steps_s_ + seconds_between_files(step_file(".machine"), step_file(".status"));
  if (status == 0 && step_ + 1 < folder_.step_count()) {
    earlier_steps_s_ = total_s;
    ++step_;
    start_step();
    return std::nullopt;
  }
  CompileVerdict verdict = folder_.judge(status, board);
  verdict.result.seconds = total_s;
  active_ = false;
  return folder_.conclude(std::move(verdict));
}

}  // namespace cltune
