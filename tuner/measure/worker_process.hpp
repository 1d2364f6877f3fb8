#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tuner/measure/channel.hpp"
#include "tuner/support/child_process.hpp"
#include "tuner/support/wait_list.hpp"

namespace cltune {

/// A running `cltune-worker`, seen from the tuner.
class WorkerProcess {
 public:
  /// What the worker prints is kept for failure messages, or with `show_output` goes to stderr.
  WorkerProcess(bool show_output, const std::vector<std::string>& environment);

  [[nodiscard]] Channel& channel() { return *channel_; }
  [[nodiscard]] ChildProcess& process() { return *process_; }

  /// The end of what it printed since the last call.
  [[nodiscard]] std::string take_output();

  /// Ends the list's wait when the worker has sent something or gone.
  void watch(WaitList& list);
  /// Returns when it has, or after `milliseconds`.
  void wait(int milliseconds);

 private:
  void read_output();

  std::unique_ptr<Channel> channel_;
  Descriptor output_pipe_;
  std::string output_;
  std::unique_ptr<ChildProcess> process_;
};

}  // namespace cltune
