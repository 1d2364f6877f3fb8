#pragma once

#include <string>

#include "tuner/device/device.hpp"
#include "tuner/space/config_set.hpp"
#include "tuner/space/planner.hpp"
#include "tuner/sweep/sweep.hpp"

namespace cltune {

/// Whether nothing can be built for the device while it is swept. Its search cannot then ask for
/// configs one by one, and keeps to a batch that is built beforehand.
[[nodiscard]] bool needs_prebuilt_batch(const Device& device);

/// As many of the configs as there are trials: the baseline, the starts, the shipped winners and
/// random others. The same options choose the same, and more trials only add to them.
[[nodiscard]] ConfigSet choose_batch(const Space& space, const ConfigSet& configs,
                                     const SweepOptions& options);

/// Leaves the source of every program that the sweep needs and the device's folder lacks in that
/// folder, and says what to do about them. Empty if none is missing.
[[nodiscard]] std::string request_batch(const Device& device, const TrialPlanner& planner,
                                        const ConfigSet& batch);

}  // namespace cltune
