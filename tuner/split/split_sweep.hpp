#pragma once

#include <vector>

#include "results/split_result.hpp"
#include "tuner/sweep/sweep.hpp"

namespace cltune {

struct SplitReport {
  /// Each device's own sweep. Its failures include those of the splits.
  SweepReport sweep;
  std::vector<SplitResult> splits;
};

/// Tunes each device as sweep() does, then finds and stores how each case is best shared between
/// them. Throws InputError, before anything runs, if the problem, a case or the objective does not
/// allow that.
[[nodiscard]] SplitReport sweep_split(const Problem& problem, const std::vector<Device>& devices,
                                      const SweepOptions& options, Store& store,
                                      SweepObserver& observer);

/// The stored splits for the objective all of whose studies are among the results', in their order.
[[nodiscard]] std::vector<SplitResult> splits_among(const Store& store,
                                                    const std::vector<Result>& current,
                                                    Objective objective);

}  // namespace cltune
