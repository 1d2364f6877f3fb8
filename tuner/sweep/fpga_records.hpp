#pragma once

#include <string_view>
#include <vector>

#include "results/store.hpp"
#include "tuner/estimate/board.hpp"
#include "tuner/estimate/fpga_correction.hpp"

namespace cltune {

// An FPGA trial gains a stage of observations at each step: "model", "verify", "estimate",
// "compile" and "run".

[[nodiscard]] std::vector<Observation> observations_of(const FpgaFigures& figures,
                                                       const std::string& stage, Source source);

[[nodiscard]] bool has_stage(const Outcome& outcome, std::string_view stage);

/// The observation of a check of results on the device.
[[nodiscard]] Observation verification(const std::string& device, bool passed);
/// The device of the latest such check; empty if there was none.
[[nodiscard]] std::string verified_on(const Outcome& outcome);

/// A design that had no room on the chip, or was too slow on it.
struct Overflow {
  FpgaFigure resource;
  /// How much of it the model gave the design, beyond the shell.
  double modelled = 0;
};
[[nodiscard]] std::vector<Observation> overflow_observations(const std::string& stage,
                                                             std::string_view resource,
                                                             bool is_timing);
[[nodiscard]] std::optional<Overflow> overflow_in(const Outcome& outcome, const Board& board);
/// Those of the problem on the board, in any case. Failed timing may be a seed's bad luck, so it
/// counts only for the same target.
[[nodiscard]] std::vector<Overflow> stored_overflows(const Store& store, const Board& board,
                                                     const Space& space);

/// Fills in the record's quick and actual figures.
void read_evidence(const Outcome& outcome, DesignRecord& record);

[[nodiscard]] std::map<std::string, double> knobs_of(const Problem& problem, const Case& the_case,
                                                     const NamedValues& config);

/// The correction that follows from every compiler report and measurement for the board.
[[nodiscard]] FpgaCorrection learn_correction(const Store& store, const Board& board,
                                              const Problem& problem);

}  // namespace cltune
