#pragma once

#include <memory>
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

/// Reads the energy that a device takes. No meter changes a setting.
class Meter {
 public:
  virtual ~Meter() = default;

  /// For people: "NVML", "RAPL package-0".
  [[nodiscard]] virtual std::string name() const = 0;
  /// Whether it sees more than the device, so that other work on the machine disturbs it.
  [[nodiscard]] virtual bool is_shared() const = 0;
};

struct FoundMeter {
  std::unique_ptr<Meter> meter;
  /// If there is none: why, and what the user can do about it.
  std::string why_not;
};

/// The meter that belongs to the device. Throws InputError if the user's command does not work.
[[nodiscard]] FoundMeter find_meter(const Device& device, const MeterChoice& choice);

}  // namespace cltune
