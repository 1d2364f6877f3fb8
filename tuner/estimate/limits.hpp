#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "tuner/estimate/needs.hpp"

namespace cltune {

/// What a launch cannot exceed.
struct Limits {
  std::int64_t work_group = 0;
  std::array<std::int64_t, 3> group_sides{};
  std::int64_t local_bytes = 0;

  /// As the driver reports them, which may be less than the device can do.
  [[nodiscard]] static Limits reported_by(const Target& target);

  /// The name of a limit that the needs exceed.
  [[nodiscard]] std::optional<std::string_view> exceeded_by(const Needs& needs) const;
};

struct Pruning {
  ConfigList survivors;
  /// How many configs each reason removed.
  std::map<std::string, std::size_t> removed;
  /// Each need at its least and at its most over all configs.
  Needs least;
  Needs most;
};

[[nodiscard]] Pruning prune_by_limits(const Space& space, const ConfigList& configs,
                                      const Limits& limits);

/// Says what to change when nothing survived.
[[nodiscard]] std::string explain_no_survivor(const Pruning& pruning, const Limits& limits);

}  // namespace cltune
