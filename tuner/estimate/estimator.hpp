#pragma once

#include <memory>
#include <optional>
#include <string>

#include "tuner/estimate/limits.hpp"
#include "tuner/space/trial.hpp"

namespace cltune {

/// What the device was measured to do, where it has been.
struct Rates {
  std::optional<double> bytes_per_ms;
  /// In the case's arithmetic type.
  std::optional<double> flops_per_ms;
};

/// What a config needs of a device, known without running it. For several launches, the worst.
struct Estimate {
  Needs needs;
  /// For each work-item.
  std::optional<double> private_bytes;
  std::optional<double> registers;
  std::optional<double> spilled_bytes;
  /// Whether the three above come from a build of this very config, or from the model.
  Source register_source = Source::modelled;
  /// The share of a compute unit's slots for work-items that it can fill.
  std::optional<double> occupancy;
  /// The share of the device that is busy, averaged over the waves of work-groups.
  std::optional<double> wave_efficiency;
  /// No run can be faster than this.
  std::optional<double> bound_ms;
  /// A guess at its time, for ranking.
  std::optional<double> expected_ms;
};

struct PruningReason {
  /// Follows "pruned by": "local memory", "occupancy".
  std::string name;
  /// A hard reason is certain to fail. A soft one is a bet that --audit checks.
  bool is_hard = false;
};

/// Estimates and prunes the configs of one space, and learns from their trials.
class Estimator {
 public:
  /// `sample` is the space or a fair sample of it. The space must outlive the estimator.
  Estimator(const Space& space, const ConfigList& sample, const Limits& limits, const Rates& rates);
  ~Estimator();
  Estimator(const Estimator&) = delete;
  Estimator& operator=(const Estimator&) = delete;

  [[nodiscard]] Estimate estimate(ConfigView config);

  /// The first stage that prunes the config, by all that has been learnt; empty if none does.
  [[nodiscard]] std::optional<PruningReason> prune(ConfigView config);

  /// Takes in a trial's registers, spills, time or failure. The order of calls does not matter.
  void learn(ConfigView config, const Outcome& outcome);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cltune
