#pragma once

#include <functional>

#include "tuner/sweep/device_kinds.hpp"

namespace cltune {

/// Does the work of all lanes at once: one goes on while the others wait for their devices, so they
/// need no locks. The observer hears of all together, on the calling thread.
///
/// If one throws, the others are interrupted, and this throws the same once all have ended.
void run_lanes(const std::vector<Lane>& lanes, SweepObserver& observer,
               const std::function<void(const Lane&, SweepObserver&)>& work);

}  // namespace cltune
