#pragma once

#include <functional>
#include <map>

#include "tuner/search/strategy.hpp"

namespace cltune {

/// Looks for the config of least energy × timeⁿ, where timing a config is quick and metering it is
/// slow. It sees only numbers.
struct EnergySearch {
  struct Metered {
    double power_w = 0;
    double run_ms = 0;
  };

  /// 1 for energy, which is power × time, and 2 for the energy-delay product.
  double time_exponent = 1;
  /// What is known so far. A config that failed has no time.
  std::map<Config, std::optional<double>> times_ms;
  std::map<Config, Metered> metered;
  /// No config takes less.
  double idle_w = 0;

  /// Each gives nothing if the config failed.
  std::function<std::optional<double>(const Config&)> time;
  std::function<std::optional<Metered>(const Config&)> meter;
  /// Whether a config that has no time may still be given one.
  std::function<bool()> may_time_more;
  std::function<bool()> is_time_up;

  /// Meters until `most` configs have been, or none that is left could win.
  void run(const SearchSpace& space, std::size_t most, std::uint64_t seed);

  /// Whether a config of this time would win if it took as little power as is plausible.
  [[nodiscard]] bool is_promising(double time_ms) const;
};

}  // namespace cltune
