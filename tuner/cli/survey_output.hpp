#pragma once

#include "tuner/sweep/survey.hpp"

namespace cltune::cli {

[[nodiscard]] Json device_json(const Space& space, const DeviceSurvey& survey);
void print_device_survey(const Space& space, const DeviceSurvey& survey);

[[nodiscard]] Json board_json(const Space& space, const Board& board, const BoardSurvey& survey);
/// The Pareto front, or with `all` every design.
void print_board_survey(const Space& space, const Board& board, const BoardSurvey& survey,
                        bool all);

}  // namespace cltune::cli
