#pragma once

#include <memory>
#include <optional>
#include <string>

#include "tuner/device/device.hpp"
#include "tuner/energy/meter_choice.hpp"
#include "tuner/support/error.hpp"

namespace cltune {

/// A meter failed, or gave what cannot be true. It is never a config's fault.
class MeterError : public Error {
 public:
  using Error::Error;
};

/// What a meter's readings mean, and how far they can be hurried.
struct MeterTraits {
  /// Whether readings are joules since some start, and not watts.
  bool counts_energy = false;
  /// How long after a change of load the readings, and the device's clocks, have caught up.
  double lag_s = 0.02;
  /// The shortest stretch that is worth averaging, however often the meter updates.
  double window_s = 0.04;
  /// The shortest pause between readings.
  double pause_s = 0.002;
  /// The longest that an update can take.
  double patience_s = 2;
  /// Whether watts that stay the same for that long are a steady load, and not a stuck meter.
  bool may_repeat = true;
  /// Whether the part that it sees is switched off when idle, and then takes nothing.
  bool may_rest = false;
};

struct Reading {
  double value = 0;
  /// Whether the meter says that it is new. Otherwise only a change of value shows an update.
  bool is_fresh = false;
};

/// Reads the energy that a device takes. No meter changes a setting.
class Meter {
 public:
  virtual ~Meter() = default;

  /// For people: "NVML", "RAPL package-0".
  [[nodiscard]] virtual std::string name() const = 0;
  /// Whether it sees more than the device, so that other work on the machine disturbs it.
  [[nodiscard]] virtual bool is_shared() const = 0;
  [[nodiscard]] virtual MeterTraits traits() const = 0;

  /// Empty if nothing has arrived yet. Counters come with their wrap-arounds undone, provided that
  /// they are read between any two. Waits for milliseconds at most. Throws MeterError.
  [[nodiscard]] virtual std::optional<Reading> read() = 0;
  /// Ends a series of readings, and lets go of what others may need, such as a serial port.
  virtual void release() {}
};

struct FoundMeter {
  std::unique_ptr<Meter> meter;
  /// If there is none: why, and what the user can do about it.
  std::string why_not;
};

/// The meter that belongs to the device. Throws InputError if the user's command does not work.
[[nodiscard]] FoundMeter find_meter(const Device& device, const MeterChoice& choice);

}  // namespace cltune
