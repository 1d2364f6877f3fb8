#pragma once

#include "tuner/measure/crew.hpp"
#include "tuner/sweep/energy_gauge.hpp"

namespace cltune {

/// Identical devices, which share one search.
struct DeviceKind {
  std::vector<Device> members;
  /// The judge's.
  EnergyGauge gauge;

  /// The one on which leaders are confirmed and metered.
  [[nodiscard]] const Device& judge() const { return members.front(); }
  [[nodiscard]] const Target& target() const { return judge().target; }
  /// The pacer must outlive it.
  [[nodiscard]] Crew hire(const SweepOptions& options, Pacer& pacer) const;
};

/// In the order of their first members. Says which have several.
[[nodiscard]] std::vector<DeviceKind> kinds_of(const std::vector<Device>& devices,
                                               const SweepOptions& options,
                                               SweepObserver& observer);

/// The places of kinds that must be tuned one after another.
using Lane = std::vector<std::size_t>;

/// Groups the kinds so that none disturbs one of another lane.
[[nodiscard]] std::vector<Lane> lanes_of(const std::vector<DeviceKind>& kinds);

}  // namespace cltune
