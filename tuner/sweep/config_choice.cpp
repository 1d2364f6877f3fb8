#include "tuner/sweep/config_choice.hpp"

#include <algorithm>

#include "results/shipped.hpp"
#include "tuner/sweep/transfer.hpp"
#include "tuner/sweep/winners.hpp"

namespace cltune {
namespace {

std::optional<double> case_distance(const Space& space, const Case& other) {
  double distance = 0;
  for (const CaseField& field : space.problem().case_fields) {
    const Value& ours = *find_value(space.the_case(), field.name);
    const Value& theirs = *find_value(other, field.name);
    if (ours == theirs) continue;
    if (field.kind == CaseField::Kind::choice) {
      distance += 1;
      continue;
    }
    if (!field.known_at_run_time) return std::nullopt;
    distance += field.log_distance(ours, theirs);
  }
  return distance;
}

/// Lower is closer. The targets are of one type.
int kinship(const Target& ours, const Target& theirs) {
  if (ours.name == theirs.name) return 0;
  if (!ours.architecture.empty() && ours.architecture == theirs.architecture) return 1;
  return ours.vendor == theirs.vendor ? 2 : 3;
}

}  // namespace

std::optional<TunedChoice> choose_tuned_config(const Space& space, const Store& store,
                                               Objective objective) {
  const auto choose = [&](Objective wanted) {
    return choose_tuned_config(space, winners_on(space.target(), space.problem(), store, wanted),
                               {});
  };
  const std::optional<TunedChoice> choice = choose(objective);
  return choice || objective == Objective::time ? choice : choose(Objective::time);
}

std::vector<Result> winners_on(const Target& target, const Problem& problem, const Store& store,
                               Objective objective) {
  const std::string target_key = target.key();
  const auto is_related = [&](const Study& study) {
    return study.problem == problem.name && study.target.key() == target_key && !study.is_shipped();
  };
  return find_winners(store, is_related, &problem, objective).current;
}

std::optional<TunedChoice> choose_tuned_config(const Space& space,
                                               const std::vector<Result>& winners,
                                               const CaseTest& is_near) {
  const Work work = work_of(space);
  std::optional<TunedChoice> best;
  for (const Result& result : winners) {
    if (result.study.work.storage != work.storage) continue;
    if (is_near && !is_near(result.study.the_case)) continue;
    const auto distance = case_distance(space, result.study.the_case);
    const auto config = config_of(space.axes(), result.winner->config);
    if (!distance || !config || space.broken_by(*config) != nullptr) continue;
    if (best && best->distance <= *distance) continue;
    best = {*config,
            result.study.the_case,
            *distance,
            *result.time_ms * work.bytes / result.study.work.bytes,
            result.winner->outcome.find("check", "error"),
            result.objective};
    if (!result.energy) continue;
    best->expected_load = result.energy->winner;
    best->expected_load->run_ms *= work.bytes / result.study.work.bytes;
  }
  return best;
}

std::vector<ShippedChoice> shipped_configs(const Space& space) {
  std::vector<ShippedChoice> choices;
  for (const StudyRecord& record : shipped_records(space.problem().name)) {
    if (record.study.target.type != space.target().type) continue;
    const auto config = completed_config_of(space.axes(), record.result.value().winner->config);
    if (config && space.broken_by(*config) == nullptr) choices.push_back({*config, record.study});
  }
  std::ranges::stable_sort(choices, {}, [&](const ShippedChoice& choice) {
    return std::pair(kinship(space.target(), choice.study.target),
                     distance_of_case(space, choice.study.the_case));
  });
  return choices;
}

std::optional<ShippedChoice> choose_shipped_config(const Space& space, const Limits& limits,
                                                   const CaseTest& is_near) {
  NeedsEstimator needs(space);
  for (ShippedChoice& choice : shipped_configs(space)) {
    if (is_near && !is_near(choice.study.the_case)) continue;
    if (!limits.exceeded_by(needs.of(choice.config))) return std::move(choice);
  }
  return std::nullopt;
}

}  // namespace cltune
