#pragma once

#include "tuner/search/strategy.hpp"
#include "tuner/sweep/contest.hpp"
#include "tuner/sweep/energy_gauge.hpp"

namespace cltune {

/// What follows the search for the fastest config, in one case on a device with a meter.
struct EnergyTuner {
  const SweepOptions& options;
  const Contest& contest;
  EnergyGauge& gauge;
  JobEvaluator& evaluator;
  Notebook& notebook;
  Store& store;
  Pacer& pacer;

  /// Meters promising configs. It times further ones while the case has fewer trials than
  /// `trial_budget`, and returns how many.
  std::size_t search(const SearchSpace& space, std::size_t trial_budget);

  /// Gives the fastest config's result its energy. Returns false if the config failed instead.
  bool describe(Result& fastest);

  /// Meters the leaders again, in turns, and times the one that wins. It is stored unless it is
  /// the result of the same trials as before. Empty if no metered config works.
  [[nodiscard]] std::optional<Result> decide(const Result& fastest, const TrialPlanner& planner);

 private:
  [[nodiscard]] std::string contest_key() const;
  [[nodiscard]] std::multimap<double, Config> ranking() const;
  [[nodiscard]] std::optional<Config> choose_winner(const std::vector<Config>& guests);
};

}  // namespace cltune
