#pragma once

#include <functional>
#include <map>

#include "results/store.hpp"
#include "tuner/measure/evaluator.hpp"
#include "tuner/measure/job.hpp"
#include "tuner/space/config_set.hpp"

namespace cltune {

/// The trials of one study that this sweep may use: those stored before, and those that it adds.
class Notebook {
 public:
  /// With `fresh`, stored trials are ignored. The store and the planner must outlive it.
  Notebook(Store& store, const TrialPlanner& planner, bool fresh);

  [[nodiscard]] const Study& study() const { return study_; }
  [[nodiscard]] const std::map<Config, Trial>& trials() const { return trials_; }
  /// Null if the config has no trial.
  [[nodiscard]] const Trial* find(const Config& config) const;

  /// Those of `among` that have a time, the fastest first.
  [[nodiscard]] std::multimap<double, Config> ranking(const ConfigSet& among) const;
  /// By the status's name; faults of the machine are left out.
  [[nodiscard]] std::map<std::string, std::size_t> count_statuses(const ConfigSet& among) const;

  /// Commits the outcome, unless the machine was at fault.
  void record(const Config& config, Outcome outcome);
  void record_all(const std::vector<Evaluation>& evaluations);
  /// Adds to the trial that the config has.
  void observe(const Config& config, const std::vector<Observation>& observations);
  /// Records what a further stage found, on top of the config's earlier observations.
  void amend(const Config& config, Outcome outcome);

  /// Drops the failures that `wanted` accepts and that deserve another try: all with `retry_all`,
  /// else those that timed out under a shorter limit. What is stored stays.
  std::vector<Config> forget_failures(bool retry_all, const Timeouts& timeouts,
                                      const std::function<bool(const Config&)>& wanted);

 private:
  Store& store_;
  const TrialPlanner& planner_;
  Study study_;
  std::map<Config, Trial> trials_;
};

}  // namespace cltune
