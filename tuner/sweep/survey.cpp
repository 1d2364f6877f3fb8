#include "tuner/sweep/survey.hpp"

#include <algorithm>

#include "tuner/space/enumerate.hpp"
#include "tuner/sweep/device_probe.hpp"
#include "tuner/sweep/fpga_records.hpp"

namespace cltune {

BoardSurvey survey_board(const Space& space, const Board& board,
                         const std::vector<Setting>& settings, const Store& store) {
  const ConfigList configs = list_configs(space, Narrowing(space, settings));
  BoardSurvey survey{{.space = configs.size()}, model_designs(space, configs, board)};
  const FpgaCorrection correction = learn_correction(store, board, space.problem());
  for (Design& design : survey.designs) predict(design, board, correction);
  std::ranges::stable_sort(survey.designs, [](const Design& left, const Design& right) {
    if (left.pruned_by.empty() != right.pruned_by.empty()) return left.pruned_by.empty();
    return left.pruned_by.empty() ? is_better(left, right) : left.area < right.area;
  });
  std::vector<const Design*> fitting;
  for (const Design& design : survey.designs) {
    if (design.pruned_by.empty()) {
      fitting.push_back(&design);
    } else {
      ++survey.counts.pruned_by_reason[design.pruned_by];
    }
  }
  for (const Design* design : pareto_front(fitting)) {
    survey.front.push_back(design - survey.designs.data());
  }
  return survey;
}

Counts survey_device(const Space& space, const std::vector<Setting>& settings, const Store& store) {
  const ConfigList configs = list_configs(space, Narrowing(space, settings));
  return {.space = configs.size(),
          .pruned_by_reason =
              prune_by_limits(space, configs, known_limits(space.target(), store)).removed};
}

}  // namespace cltune
