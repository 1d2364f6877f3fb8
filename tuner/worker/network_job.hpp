#pragma once

#include <string>

#include "tuner/measure/job.hpp"
#include "tuner/worker/tuner_link.hpp"

namespace cltune {

/// Runs a packed network untuned and tuned, in turns, for about `seconds`. The result's samples are
/// in the order of NetworkSeries.
[[nodiscard]] JobResult time_packed_network(const std::string& path, const Device& device,
                                            double seconds, const Metering& metering,
                                            TunerLink& link);

}  // namespace cltune
