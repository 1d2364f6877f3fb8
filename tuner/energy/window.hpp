#pragma once

#include <cstddef>
#include <optional>
#include <span>

namespace cltune {

/// A new value of a meter, and when it appeared, counted from the start of the load.
struct MeterUpdate {
  double seconds = 0;
  double value = 0;
  /// The value is not new, but has stood for longer than the meter takes to update.
  bool has_stood = false;
};

/// What a stretch of updates must be like to count as a measurement.
struct WindowDemand {
  bool counts_energy = false;
  /// What comes earlier is left out.
  double settle_s = 0;
  double shortest_s = 0;
  /// It spans this many of the meter's periods, or for a slow meter two and `enough_s`.
  std::size_t periods = 0;
  double enough_s = 0;
  /// The share by which its halves may differ.
  double drift = 0;
};

struct PowerWindow {
  double start_s = 0;
  double power_w = 0;
};

/// The mean power from one update to the last, or nothing if more updates are needed. Since both
/// ends are updates, a counter's period adds no error. Power that still drifts is waited for, up
/// to three times as long as steady power would have taken.
[[nodiscard]] std::optional<PowerWindow> find_power_window(std::span<const MeterUpdate> updates,
                                                           const WindowDemand& demand);

}  // namespace cltune
