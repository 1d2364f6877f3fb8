#pragma once

#include "tuner/measure/job_runner.hpp"
#include "tuner/sweep/pacer.hpp"

namespace cltune {

/// Times other devices' stored winners of the same case here, for reports on portability. One that
/// this device cannot take is replaced by the nearest config that it can.
///
/// The trial gets an observation of the stage kGuestStage, whose metric is the plan key of the
/// other device's winner, and whose value is 1 for the very config and 0 for the nearest.
void time_guests(const Space& space, JobRunner& runner, const Timeouts& timeouts, Store& store,
                 Pacer& pacer);

}  // namespace cltune
