#include "tuner/sweep/transfer.hpp"

#include <algorithm>

#include "results/shipped.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

constexpr std::size_t kMostPriors = 8;
/// Studies that turn out to have nothing in common with this one still cost a query each.
constexpr std::size_t kMostStudiesRead = 4 * kMostPriors;
constexpr std::size_t kLeastPriorTrials = 3;

double field_distance(const CaseField& field, const Value& ours, const Value* theirs) {
  if (theirs != nullptr && ours == *theirs) return 0;
  if (theirs == nullptr || field.kind == CaseField::Kind::choice) return 1;
  try {
    // What is built into the kernel changes it more than what it is run on.
    return field.log_distance(ours, *theirs) * (field.known_at_run_time ? 0.25 : 1);
  } catch (const InputError&) {
    return 1;
  }
}

/// Only a guess at which to read; the search weighs each by how well it turns out to agree.
double study_distance(const Space& space, const Study& other) {
  const Target& ours = space.target();
  const Target& theirs = other.target;
  const int type_distance = ours.type == theirs.type ? 0 : theirs.type == "unknown" ? 2 : 4;
  return (ours.name != theirs.name ? 1 : 0) + (ours.vendor != theirs.vendor ? 1 : 0) +
         type_distance + distance_of_case(space, other.the_case);
}

/// Other tuners may write a name in another letter case, or a number as a string.
NamedValues in_our_spelling(const std::vector<Axis>& axes, NamedValues config) {
  for (auto& [name, value] : config) {
    for (const Axis& axis : axes) {
      if (to_lower(axis.name) != to_lower(name)) continue;
      if (find_value(config, axis.name) == nullptr) name = axis.name;
      if (const Value* ours = match_value(axis.values, value.to_string())) value = *ours;
    }
  }
  return config;
}

struct PriorSource {
  const Study* study;
  /// Null unless it is shipped.
  const std::vector<Trial>* trials = nullptr;
};

}  // namespace

double distance_of_case(const Space& space, const Case& other) {
  double distance = 0;
  for (const CaseField& field : space.problem().case_fields) {
    distance += field_distance(field, *find_value(space.the_case(), field.name),
                               find_value(other, field.name));
  }
  return distance;
}

std::vector<Prior> priors_for(const Space& space, const Study& study, const Store& store,
                              std::int64_t after_trial, bool is_fresh) {
  const std::vector<Study> stored = store.studies();
  std::vector<PriorSource> sources;
  for (const Study& other : stored) {
    if (other.id != study.id && other.problem == study.problem) sources.push_back({&other});
  }
  if (!is_fresh) {
    for (const StudyRecord& record : shipped_records(study.problem)) {
      sources.push_back({&record.study, &record.trials});
    }
  }
  std::erase_if(sources, [](const PriorSource& source) {
    return source.study->target.emulated || source.study->target.type == "fpga";
  });
  std::ranges::stable_sort(
      sources, {}, [&](const PriorSource& source) { return study_distance(space, *source.study); });
  sources.resize(std::min(sources.size(), kMostStudiesRead));

  std::vector<Prior> priors;
  for (const PriorSource& source : sources) {
    const Study& other = *source.study;
    const bool is_shipped = source.trials != nullptr;
    std::map<Config, std::optional<double>> outcomes;
    for (const Trial& trial : is_shipped ? *source.trials : store.trials(other)) {
      const auto config = completed_config_of(
          space.axes(),
          other.is_foreign() ? in_our_spelling(space.axes(), trial.config) : trial.config);
      if (config && (is_shipped || trial.id > after_trial))
        outcomes[*config] = trial.outcome.time_ms();
    }
    Prior prior;
    for (const auto& [config, time_ms] : outcomes) {
      prior.configs.push_back(config);
      prior.times.push_back(time_ms);
    }
    // An earlier version that failed throughout says nothing about the configs.
    const auto worked =
        std::ranges::count_if(prior.times, [](const auto& time) { return time.has_value(); });
    if (static_cast<std::size_t>(worked) >= kLeastPriorTrials) priors.push_back(std::move(prior));
    if (priors.size() == kMostPriors) break;
  }
  return priors;
}

}  // namespace cltune
