#include "tuner/measure/device_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"

namespace cltune {
namespace {

Descriptor open_lock_file(const std::string& name) {
  // Not $TMPDIR, which differs between the users and jobs that must all see one file.
  std::string folder = environment_variable("CLTUNE_LOCK_DIR");
  if (folder.empty()) folder = "/tmp";
  const std::string path = fmt::format("{}/cltune-{}", folder, name);
  constexpr int kFlags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  // Linux refuses O_CREAT on another user's file in /tmp, so an existing one is opened without.
  Descriptor file(::open(path.c_str(), kFlags | O_CREAT | O_EXCL, 0444));
  if (file) {
    ::fchmod(file.get(), 0444);
  } else if (errno == EEXIST) {
    file = Descriptor(::open(path.c_str(), kFlags));
  }
  if (!file) {
    throw Error("cannot open the lock file {}: {}; set CLTUNE_LOCK_DIR to a writable folder", path,
                last_system_error());
  }
  return file;
}

}  // namespace

DeviceLock::DeviceLock(const std::string& hardware)
    : lock_(open_lock_file(hardware + ".lock")), turnstile_(open_lock_file(hardware + ".queue")) {}

bool DeviceLock::try_lock(int mode) {
  if (held_) return true;
  is_in_line_ = is_in_line_ || ::flock(turnstile_.get(), LOCK_EX | LOCK_NB) == 0;
  held_ = is_in_line_ && ::flock(lock_.get(), mode | LOCK_NB) == 0;
  if (held_ && std::exchange(is_in_line_, false)) ::flock(turnstile_.get(), LOCK_UN);
  return held_;
}

bool DeviceLock::try_acquire() {
  return try_lock(LOCK_EX);
}

bool DeviceLock::try_share() {
  return try_lock(LOCK_SH);
}

void DeviceLock::release() {
  if (std::exchange(held_, false)) ::flock(lock_.get(), LOCK_UN);
  if (std::exchange(is_in_line_, false)) ::flock(turnstile_.get(), LOCK_UN);
}

bool DeviceLock::is_held_elsewhere() const {
  if (held_) return false;
  if (::flock(lock_.get(), LOCK_SH | LOCK_NB) != 0) return true;
  ::flock(lock_.get(), LOCK_UN);
  return false;
}

}  // namespace cltune
