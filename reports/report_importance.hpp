#pragma once

#include <vector>

#include "tuner/space/named_values.hpp"
#include "tuner/support/json_fwd.hpp"

namespace cltune::reporting {

struct TimedConfig {
  NamedValues config;
  /// Above zero.
  double time_ms = 0;
};

/// Sets a detail's "importance" and "heat_map".
void add_importance(const std::vector<TimedConfig>& trials, Json& detail);

/// Four significant digits, which keep a document small.
[[nodiscard]] double rounded(double value);

}  // namespace cltune::reporting
