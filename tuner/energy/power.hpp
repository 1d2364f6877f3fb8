#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "tuner/energy/meter.hpp"

namespace cltune {

/// A steady load, as a meter saw it.
struct Load {
  double power_w = 0;
  /// The host's time for one run, among many in a row.
  double run_ms = 0;

  [[nodiscard]] double energy_mj() const { return power_w * run_ms; }
};

/// How long to measure, in proportion to what the meter needs.
enum class Effort : std::uint8_t { glance, careful };

/// Keeps the device busy until the meter has settled and then updated often enough. `run` is to
/// do that many runs and wait for them. Throws MeterError.
[[nodiscard]] Load measure_load(Meter& meter, Effort effort,
                                const std::function<void(std::size_t runs)>& run);

/// The power with nothing running. `while_waiting` is called often. Throws MeterError.
[[nodiscard]] double measure_idle_w(Meter& meter, const std::function<void()>& while_waiting);

}  // namespace cltune
