#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "tuner/space/space.hpp"

namespace cltune {

/// The most that any launch of a config asks of a device.
struct Needs {
  std::int64_t work_group = 1;
  std::array<std::int64_t, 3> group_sides{1, 1, 1};
  std::int64_t local_bytes = 0;
};

/// Works out configs' needs without planning them. The space must outlive it.
class NeedsEstimator {
 public:
  explicit NeedsEstimator(const Space& space);

  [[nodiscard]] Needs of(ConfigView config);

 private:
  const Space& space_;
  Slots slots_;
  std::vector<LaunchSpec> launches_;
};

}  // namespace cltune
