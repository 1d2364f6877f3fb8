#include "tuner/measure/device_lock.hpp"

#include <doctest/doctest.h>

#include "tuner/support/files.hpp"

namespace cltune {

TEST_CASE("one holder at a time, and whoever waited goes next") {
  const TemporaryFolder folder;
  ::setenv("CLTUNE_LOCK_DIR", folder.path().c_str(), 1);
  DeviceLock first("card");
  DeviceLock second("card");
  DeviceLock elsewhere("other-card");
  ::unsetenv("CLTUNE_LOCK_DIR");

  REQUIRE(first.try_acquire());
  CHECK(elsewhere.try_acquire());
  CHECK(second.is_held_elsewhere());
  CHECK_FALSE(second.try_acquire());
  first.release();
  CHECK_FALSE(first.try_acquire());
  CHECK(second.try_acquire());
}

}  // namespace cltune
