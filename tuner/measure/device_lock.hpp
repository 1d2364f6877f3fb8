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
  /// The same for a right that others may share, and that keeps out only try_acquire().
  [[nodiscard]] bool try_share();
  /// Gives up the lock, or the place in line.
  void release();

  /// Those who share it do not count.
  [[nodiscard]] bool is_held_elsewhere() const;

 private:
  [[nodiscard]] bool try_lock(int mode);

  Descriptor lock_;
  // Whoever waits holds this, so the last holder cannot take the lock straight back.
  Descriptor turnstile_;
  bool held_ = false;
  bool is_in_line_ = false;
};

}  // namespace cltune
