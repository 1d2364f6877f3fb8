#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace cltune {

/// What decides how much of a sweep a distinct layer gets.
struct LayerStanding {
  /// How often the network runs it.
  std::size_t count = 1;
  /// The least time that the device's rates allow, or a guess in any unit that all layers share.
  double limit_ms = 0;
  /// Whether that is a guess, which says which layers are heavy and nothing about headroom.
  bool limit_is_guess = false;
  std::optional<double> best_ms;

  /// Those that have ended, and how many had when the best time last fell by more than noise.
  std::size_t trials = 0;
  std::size_t trials_at_gain = 0;
  /// The best time then, so that small gains add up.
  std::optional<double> mark_ms;
  /// The workers' time that this sweep's trials took, and their number.
  double spent_s = 0;
  std::size_t timed_trials = 0;

  std::size_t running = 0;
  /// It has starts that are still to be run.
  bool has_starts = true;
  /// It is to get no further trial.
  bool is_closed = false;
  /// An idle worker has it set up.
  bool has_ready_worker = false;

  /// A trial from an earlier sweep has no `seconds`.
  void record(std::optional<double> time_ms, std::optional<double> seconds);
};

/// The layer that the next free worker should take; empty if all are closed.
///
/// Starts come before all else, the heaviest layer's first. Then it is the layer from which a
/// second of searching promises the most milliseconds of the network's time.
[[nodiscard]] std::optional<std::size_t> next_layer(const std::vector<LayerStanding>& layers);

/// The sum of the best times; empty while a layer that is open has none.
[[nodiscard]] std::optional<double> network_estimate_ms(const std::vector<LayerStanding>& layers);

}  // namespace cltune
