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

  [[nodiscard]] bool uses_host_clock() const { return doubts_ >= kDoubtsAllowed; }

 private:
  /// In a row. One may be the host's own delay.
  static constexpr int kDoubtsAllowed = 5;

  Runtime& runtime_;
  Harness& harness_;
  int doubts_ = 0;
  bool has_agreed_ = false;
};

}  // namespace cltune
