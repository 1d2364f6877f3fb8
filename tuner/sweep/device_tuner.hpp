#pragma once

#include "tuner/search/strategy.hpp"
#include "tuner/sweep/device_probe.hpp"
#include "tuner/sweep/search_loop.hpp"
#include "tuner/sweep/two_stage.hpp"

namespace cltune {

/// Tunes cases on one OpenCL device, one after another, with the same workers.
class DeviceTuner {
 public:
  DeviceTuner(const Device& device, const SweepOptions& options, Store& store, Pacer& pacer);

  /// Adds the case's result to the report, and a failure if it has no winner.
  void tune(const Space& space, SweepReport& report);

 private:
  [[nodiscard]] std::vector<Config> choose_starts(const Space& space,
                                                  const SearchSpace& search) const;
  [[nodiscard]] SearchPlan plan_search(const SearchSpace& search, Notebook& notebook,
                                       const std::optional<Config>& baseline) const;
  [[nodiscard]] std::optional<Config> working_baseline(const Space& space, Limits limits,
                                                       std::optional<Config> baseline,
                                                       Evaluator& evaluator, Notebook& notebook);

  const SweepOptions& options_;
  Store& store_;
  Pacer& pacer_;
  bool on_host_;
  Timeouts timeouts_;
  WorkerPool pool_;
  DeviceProbe probe_;
  /// What won the last case, which is likely to do well in the next.
  std::optional<NamedValues> last_winner_;
  TwoStage two_stage_;
};

}  // namespace cltune
