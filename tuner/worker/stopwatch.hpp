#pragma once

#include <functional>

#include "tuner/worker/harness.hpp"

namespace cltune {

/// Times one run from cold caches by the device's clock, unless the host's clock contradicts it.
class Stopwatch {
 public:
  Stopwatch(Runtime& runtime, Harness& harness) : runtime_(runtime), harness_(harness) {}

  /// Always positive. `restore` precedes each run, and is not timed.
  [[nodiscard]] double time_ms(const std::function<void()>& restore,
                               const std::function<Execution()>& enqueue);

  [[nodiscard]] bool uses_host_clock() const { return uses_host_clock_; }

 private:
  /// Both must pass before the host's clock is used, since a few doubts may be its own delays.
  static constexpr int kLeastDoubts = 5;
  static constexpr double kPatienceSeconds = 0.25;

  Runtime& runtime_;
  Harness& harness_;
  bool uses_host_clock_ = false;
  bool has_agreed_ = false;
};

}  // namespace cltune
