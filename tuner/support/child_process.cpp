#include "tuner/support/child_process.hpp"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <thread>

#include "tuner/support/descriptor.hpp"
#include "tuner/support/error.hpp"

namespace cltune {
namespace {

/// Ours without MPI's, and with the given entries, which must outlive the result.
std::vector<char*> child_environment(std::vector<std::string>& entries) {
  std::vector<std::string_view> dropped{"OMPI_", "PMI_", "PMIX_", "I_MPI_"};
  std::vector<char*> kept;
  for (std::string& entry : entries) {
    dropped.push_back(std::string_view(entry).substr(0, entry.find('=') + 1));
    kept.push_back(entry.data());
  }
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (std::ranges::none_of(dropped, [&](auto prefix) { return variable.starts_with(prefix); })) {
      kept.push_back(*entry);
    }
  }
  kept.push_back(nullptr);
  return kept;
}

}  // namespace

std::string ExitStatus::describe() const {
  if (signal == 0) return fmt::format("exited with code {}", code);
  return fmt::format("was killed by signal {} ({})", signal, ::strsignal(signal));
}

ChildProcess::ChildProcess(const Options& options) {
  std::vector<std::string> texts = options.arguments;
  std::vector<char*> arguments;
  arguments.reserve(texts.size() + 1);
  for (std::string& text : texts) arguments.push_back(text.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  // High copies first: one of our descriptors may have a number that another is about to take.
  std::vector<Descriptor> copies;
  for (const auto& [ours, theirs] : options.descriptors) {
    copies.emplace_back(::fcntl(ours, F_DUPFD_CLOEXEC, 16));
    ::posix_spawn_file_actions_adddup2(&actions, copies.back().get(), theirs);
  }
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!options.folder.empty()) {
    ::posix_spawn_file_actions_addchdir_np(&actions, options.folder.c_str());
  }
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  std::vector<std::string> entries = options.environment;
  errno = ::posix_spawnp(&id_, arguments[0], &actions, &attributes, arguments.data(),
                         child_environment(entries).data());
  const std::string failure = errno != 0 ? last_system_error() : "";
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (!failure.empty()) throw Error("cannot start {}: {}", texts[0], failure);
}

ChildProcess::~ChildProcess() {
  kill();
}

void ChildProcess::signal_group(int signal) const {
  if (!status_) ::kill(-id_, signal);
}

std::optional<ExitStatus> ChildProcess::poll() {
  siginfo_t info{};
  // Left unreaped, so that its group's number stays ours until kill() has signalled it.
  if (!status_ && ::waitid(P_PID, id_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
      info.si_pid == 0) {
    return std::nullopt;
  }
  return kill();
}

ExitStatus ChildProcess::kill() {
  if (status_) return *status_;
  signal_group(SIGKILL);
  int status = 0;
  while (::waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  status_ = WIFSIGNALED(status) ? ExitStatus{.signal = WTERMSIG(status)}
                                : ExitStatus{.code = WEXITSTATUS(status)};
  return *status_;
}

unsigned usable_cores() {
  cpu_set_t cores;
  if (::sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace cltune
