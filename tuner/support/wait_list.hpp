#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <map>

namespace cltune {

/// What would end a wait. Other tasks of run_in_turns() go on during it.
class WaitList {
 public:
  explicit WaitList(std::chrono::milliseconds longest) : longest_(longest) {}

  /// `on_ready` is called after the wait, if the descriptor can be read.
  void add(int descriptor, std::function<void()> on_ready = {});
  void at_most(std::chrono::milliseconds longest) { longest_ = std::min(longest_, longest); }

  /// A signal may end it early.
  void wait() const;

 private:
  std::chrono::milliseconds longest_;
  std::map<int, std::function<void()>> descriptors_;
};

}  // namespace cltune
