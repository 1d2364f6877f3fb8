#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace cltune {

/// How a process ended: by a signal, or else with a code.
struct ExitStatus {
  int code = 0;
  int signal = 0;

  /// "exited with code 3", "was killed by signal 11 (Segmentation fault)".
  [[nodiscard]] std::string describe() const;
};

/// A spawned program in a process group of its own, so that Ctrl-C reaches only us and a signal
/// from us reaches all that it started. The group is killed on destruction.
class ChildProcess {
 public:
  struct Options {
    /// The program, looked up in PATH, and its arguments. No shell sees them.
    std::vector<std::string> arguments;
    /// Pairs of our descriptor and the number that the child knows it by.
    std::vector<std::pair<int, int>> descriptors;
    /// Empty means ours.
    std::filesystem::path folder;
    /// NAME=VALUE entries that replace or add to ours.
    std::vector<std::string> environment;
  };

  /// The child reads no input and does not inherit an MPI launcher's variables.
  explicit ChildProcess(const Options& options);
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  void signal_group(int signal) const;

  /// Empty while it runs.
  [[nodiscard]] std::optional<ExitStatus> poll();

  /// Ends the group, and says how the process ended: by itself if it already had.
  ExitStatus kill();

 private:
  pid_t id_ = 0;
  std::optional<ExitStatus> status_;
};

/// The number of cores that this process may run on.
[[nodiscard]] unsigned usable_cores();

}  // namespace cltune
