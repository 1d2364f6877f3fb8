#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

#include "tuner/measure/evaluator.hpp"
#include "tuner/sweep/pacer.hpp"

namespace cltune {

/// Notices that a device has slowed down, as a hot one does, by timing one config again and again
/// during a search. It then waits for the device to recover, and has the trials in doubt timed
/// again.
class HeatWatch {
 public:
  struct Settings {
    /// Between reference runs; 0 for none.
    double interval_s = 0;
    double longest_pause_s = 0;

    [[nodiscard]] static Settings of(const Target& target, const SweepOptions& options,
                                     const Pacer& pacer);
  };

  HeatWatch(Settings settings, Evaluator& evaluator, Pacer& pacer);

  /// Submits the reference if it is due and a slot is free. With `is_last`, it is due early.
  void check(bool is_last = false);
  /// To be shown each evaluation. Returns true for a reference run, which is no trial.
  bool takes(const Evaluation& done);
  /// Whether the last reference run was slow. Nothing more should then be submitted.
  [[nodiscard]] bool is_alarmed() const { return is_alarmed_; }

  /// With nothing pending: makes sure, pauses, and returns the trials that were better this time.
  [[nodiscard]] std::vector<Evaluation> cool_down();

 private:
  [[nodiscard]] std::vector<Evaluation> evaluate(const std::vector<Config>& configs);
  /// The reference's time over its usual one.
  [[nodiscard]] double slowdown();
  void pause(double seconds);

  Settings settings_;
  Evaluator& evaluator_;
  Pacer& pacer_;
  std::optional<Config> reference_;
  double usual_ms_ = 0;
  std::chrono::steady_clock::time_point checked_at_ = std::chrono::steady_clock::now();
  bool is_checking_ = false;
  bool is_alarmed_ = false;
  /// The trials since the last reference run that was as fast as usual.
  std::vector<Evaluation> in_doubt_;
};

}  // namespace cltune
