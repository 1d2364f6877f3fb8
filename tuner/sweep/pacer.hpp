#pragma once

#include <chrono>

#include "tuner/sweep/sweep.hpp"

namespace cltune {

/// Thrown to leave a sweep that has been told to stop.
struct Interrupted {};

/// Shares a time budget between cases, and tells the observer how far the sweep is.
class Pacer {
 public:
  Pacer(const SweepOptions& options, SweepObserver& observer, std::size_t case_count);

  void start_case(const Space& space);
  /// Starts work that spans the cases, and so has no case number.
  void start_step(const std::string& subject);
  /// How many trials the case will have in the end, if that is known.
  void plan_trials(std::optional<std::size_t> planned);
  void count_trial(std::optional<double> time_ms, bool reused = false);
  /// For work whose best time is not that of one trial.
  void show_best(std::optional<double> time_ms) { progress_.best_ms = time_ms; }

  /// Reports progress. Throws Interrupted if the sweep is to stop.
  void tick(const std::string& activity);
  void note(const std::string& text) { observer_.on_note(text); }

  [[nodiscard]] bool approves(const std::string& plan) { return observer_.approves(plan); }

  [[nodiscard]] double elapsed_s() const;
  [[nodiscard]] bool is_sweep_time_up() const;
  /// Empty without a time budget.
  [[nodiscard]] std::optional<double> case_share_s() const { return case_share_s_; }
  /// Makes the case's search end that share of its time earlier.
  void hold_back(double share) { held_back_ = share; }
  /// Whether the case has used the part of its time that is for searching.
  [[nodiscard]] bool is_search_time_up() const;
  [[nodiscard]] double confirmation_allowance_s() const;
  /// The same while noise leaves the winner in doubt.
  [[nodiscard]] double longest_confirmation_s() const;

 private:
  void estimate_remainder();

  const SweepOptions& options_;
  SweepObserver& observer_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Progress progress_;
  double case_start_s_ = 0;
  std::optional<double> case_share_s_;
  double held_back_ = 0;
  std::size_t trials_run_ = 0;
  /// Probing happens once, so it says nothing about the time that is left.
  double probing_s_ = 0;
  double last_tick_s_ = 0;
};

}  // namespace cltune
