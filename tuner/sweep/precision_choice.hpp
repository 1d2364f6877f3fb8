#pragma once

#include <vector>

#include "tuner/sweep/sweep.hpp"

namespace cltune {

/// Whether the settings say `precision=auto`.
[[nodiscard]] bool leaves_precision_open(const std::vector<Setting>& settings);

/// The settings with `precision=auto` replaced by the problem's floating types, the narrowest
/// first. Throws InputError unless the problem has such types and a limit on its error.
[[nodiscard]] std::vector<Setting> with_every_precision(const Problem& problem,
                                                        std::vector<Setting> settings);

/// Of the results that differ only in precision, keeps the fastest and moves the others to
/// `rejected`. One without a winner is a failure only where no precision has one, and else a note.
void keep_fastest_precisions(SweepReport& report, SweepObserver& observer);

}  // namespace cltune
