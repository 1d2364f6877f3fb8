#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tuner/search/recorded_space.hpp"

namespace cltune {

/// The budget of a strategy that cannot tell when to stop.
inline constexpr std::size_t kDefaultReplayBudget = 100;

struct ReplayOptions {
  std::string strategy = "auto";
  /// Evaluations per seed. Without it, a search runs until it has converged, an exhaustive one to
  /// the end, and any other for kDefaultReplayBudget.
  std::optional<std::size_t> budget;
  std::size_t seeds = 20;
  std::uint64_t first_seed = 0;
  /// Evaluations in flight.
  std::size_t jobs = 1;
};

/// The fractions are optimum time / best time found, or 0 while nothing has worked.
struct ReplayResult {
  double mean_fraction = 0;
  double worst_fraction = 0;
  /// Of the mean; a single seed has none.
  std::optional<double> standard_error;
  double mean_evaluations = 0;
  /// The mean fraction after each evaluation. A run that has ended keeps its best.
  std::vector<double> curve;
};

/// The positions in `recorded` that the strategy evaluates, until the budget is spent or, without
/// one, it has converged. With several in flight, the oldest ends first.
[[nodiscard]] std::vector<std::size_t> replay_once(const RecordedSpace& recorded,
                                                   Strategy& strategy,
                                                   std::optional<std::size_t> budget,
                                                   std::size_t jobs);

/// The search gets the list of configs and the priors, and outcomes only for what it asks.
[[nodiscard]] ReplayResult replay(const RecordedSpace& recorded, std::vector<Prior> priors,
                                  const ReplayOptions& options);

}  // namespace cltune
