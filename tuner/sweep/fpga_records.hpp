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

/// Fills in the record's quick and actual figures.
void read_evidence(const Outcome& outcome, DesignRecord& record);

[[nodiscard]] std::map<std::string, double> knobs_of(const Problem& problem, const Case& the_case,
                                                     const NamedValues& config);

/// The correction that follows from every compiler report and measurement for the board.
[[nodiscard]] FpgaCorrection learn_correction(const Store& store, const Board& board,
                                              const Problem& problem);

}  // namespace cltune
