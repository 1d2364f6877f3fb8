#pragma once

#include <functional>
#include <vector>

#include "tuner/measure/metering.hpp"
#include "tuner/worker/tuner_link.hpp"

namespace cltune {

/// Does that many runs of one candidate, and waits for them.
using RunMany = std::function<void(std::size_t runs)>;

/// The worker must have the device. The meter is open for this call only, since the next job may go
/// to another worker, and a bench meter's port takes one reader.
[[nodiscard]] MeterReadings take_readings(const Device& device, const Metering& metering,
                                          const std::vector<RunMany>& candidates, TunerLink& link);

}  // namespace cltune
