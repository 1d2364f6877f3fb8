#pragma once

#include "tuner/search/strategy.hpp"
#include "tuner/sweep/device_kinds.hpp"
#include "tuner/sweep/device_probe.hpp"
#include "tuner/sweep/pruner.hpp"
#include "tuner/sweep/search_loop.hpp"

namespace cltune {

[[nodiscard]] Timeouts timeouts_of(const SweepOptions& options, const Target& target);

/// What a strategy needs, apart from priors. It spares the starts. The pruner must outlive it.
[[nodiscard]] SearchSpace search_space_of(const Space& space, Pruner& pruner);

/// Tunes cases on one kind of OpenCL device, one after another, with the same workers.
class DeviceTuner {
 public:
  DeviceTuner(const DeviceKind& kind, const SweepOptions& options, Store& store, Pacer& pacer);

  /// Adds the case's result to the report, and a failure if it has no winner.
  void tune(const Space& space, SweepReport& report);

  /// Times other devices' stored winners of a case that has been tuned here.
  void time_guests(const Space& space);

 private:
  void search_and_confirm(const TrialPlanner& planner, const ConfigSet& configs,
                          const Limits& limits, Pruner& pruner, Notebook& notebook, Result& result);
  [[nodiscard]] SearchPlan plan_search(const Pruner& pruner, Notebook& notebook,
                                       const std::optional<Config>& baseline,
                                       bool has_converged) const;
  /// Cuts the plan and the case's time by what energy needs. Returns the trials for both together.
  [[nodiscard]] std::size_t share_budget_with_energy(SearchPlan& plan);
  [[nodiscard]] std::optional<Config> working_baseline(const Space& space, Limits limits,
                                                       std::optional<Config> baseline,
                                                       Evaluator& evaluator, Notebook& notebook);

  Device device_;
  const SweepOptions& options_;
  Store& store_;
  Pacer& pacer_;
  Timeouts timeouts_;
  Crew crew_;
  DeviceProbe probe_;
  EnergyGauge gauge_;
  /// Stored trials up to this one guide no search.
  std::int64_t forgotten_trials_;
  TwoStage two_stage_;
};

}  // namespace cltune
