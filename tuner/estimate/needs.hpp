#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "tuner/estimate/formula.hpp"

namespace cltune {

/// The most that any launch of a config asks of a device.
struct Needs {
  std::int64_t work_group = 1;
  std::array<std::int64_t, 3> group_sides{1, 1, 1};
  std::int64_t local_bytes = 0;

  /// Keeps the larger of each need.
  void include(const Needs& other);
};

/// Works out what one launch needs. The space must outlive it.
class LaunchNeeds {
 public:
  LaunchNeeds(const Space& space, const LaunchSpec& launch);

  [[nodiscard]] bool is_launched(ConfigView config) { return when_.of(config) != 0; }
  [[nodiscard]] Needs of(ConfigView config);

 private:
  Formula when_;
  Formula local_bytes_;
  std::vector<Formula> sides_;
};

/// Works out configs' needs without planning them. The space must outlive it.
class NeedsEstimator {
 public:
  explicit NeedsEstimator(const Space& space);

  [[nodiscard]] Needs of(ConfigView config);

 private:
  std::vector<LaunchNeeds> launches_;
};

}  // namespace cltune
