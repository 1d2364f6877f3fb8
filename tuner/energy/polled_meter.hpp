#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "tuner/energy/meter.hpp"

namespace cltune {

/// A meter that answers at once with its latest value.
class PolledMeter : public Meter {
 public:
  struct Parts {
    std::string name;
    bool is_shared = false;
    MeterTraits traits;
    std::function<double()> read;
  };

  /// Reads once, so that a meter that is out of reach throws MeterError here.
  [[nodiscard]] static FoundMeter open(Parts parts) {
    parts.read();
    return {.meter = std::make_unique<PolledMeter>(std::move(parts))};
  }

  explicit PolledMeter(Parts parts) : parts_(std::move(parts)) {}

  [[nodiscard]] std::string name() const override { return parts_.name; }
  [[nodiscard]] bool is_shared() const override { return parts_.is_shared; }
  [[nodiscard]] MeterTraits traits() const override { return parts_.traits; }
  [[nodiscard]] std::optional<Reading> read() override { return Reading{parts_.read()}; }

 private:
  Parts parts_;
};

}  // namespace cltune
