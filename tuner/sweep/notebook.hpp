#pragma once

#include <map>

#include "results/store.hpp"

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

  /// Commits the outcome, unless the machine was at fault.
  void record(const Config& config, Outcome outcome);
  /// Lets the config be tried again. What is stored stays.
  void forget(const Config& config) { trials_.erase(config); }

 private:
  Store& store_;
  const TrialPlanner& planner_;
  Study study_;
  std::map<Config, Trial> trials_;
};

}  // namespace cltune
