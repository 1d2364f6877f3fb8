#pragma once

#include "tuner/sweep/fpga_setup.hpp"
#include "tuner/sweep/sweep.hpp"

namespace cltune {

/// The spaces of the cases that the settings select on a board. Throws InputError if the problem
/// has no hardware counts, or the board cannot take a case.
[[nodiscard]] std::vector<Space> fpga_spaces(const Problem& problem, const Target& board,
                                             const std::vector<Setting>& settings);

/// Tunes every case for the setup's board, as far as its level allows. Full compiles start only if
/// the observer approves.
[[nodiscard]] SweepReport sweep_fpga(const Problem& problem, const FpgaSetup& setup,
                                     const SweepOptions& options, Store& store,
                                     SweepObserver& observer);

}  // namespace cltune
