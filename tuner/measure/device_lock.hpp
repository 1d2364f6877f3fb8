#pragma once

#include <string>

#include "tuner/support/descriptor.hpp"

namespace cltune {

/// The machine-wide right to time on a piece of hardware. It ends with its process.
class DeviceLock {
 public:
  explicit DeviceLock(const std::string& hardware);

  /// Never waits. A caller that is refused keeps its place in line by asking again.
  [[nodiscard]] bool try_acquire();
  /// Gives up the lock, or the place in line.
  void release();

  [[nodiscard]] bool is_held_elsewhere() const;

 private:
  Descriptor lock_;
  // Whoever waits holds this, so the last holder cannot take the lock straight back.
  Descriptor turnstile_;
  bool held_ = false;
};

}  // namespace cltune
