#include "tuner/network/layer_budget.hpp"

#include <algorithm>
#include <tuple>

namespace cltune {
namespace {

/// A smaller gain may be noise.
constexpr double kLayerGain = 0.02;
/// Winograd's variant and matrix units beat the limit, so that no layer is ever known to be done.
constexpr double kLeastHeadroom = 0.3;
/// Keeps the first few trials from counting for too much.
constexpr double kTrialsOfDoubt = 10;
/// A worker that changes layers builds and runs another reference, so it must gain this much.
constexpr double kLoyalty = 2.5;
/// Trials that run at once cannot learn from each other.
constexpr double kCrowding = 0.5;

double headroom_of(const LayerStanding& layer) {
  if (layer.limit_is_guess || !layer.best_ms) return 1;
  const double share = layer.limit_ms / *layer.best_ms;
  // Past the limit, the arithmetic rate says nothing about what is left.
  constexpr double kPastTheLimit = 0.6;
  return share > 1 ? kPastTheLimit : std::max(kLeastHeadroom, 1 - share);
}

/// What a search still has to find shrinks with its trials, and the chance that the next one finds
/// some of it shrinks with those since the last gain.
double promise_of(const LayerStanding& layer, double usual_s) {
  const auto trials = static_cast<double>(layer.trials + layer.running);
  const double barren = trials - static_cast<double>(layer.trials_at_gain);
  const double at_stake_ms = static_cast<double>(layer.count) *
                             layer.best_ms.value_or(layer.limit_ms) * headroom_of(layer);
  const double seconds = (layer.spent_s + usual_s) / static_cast<double>(layer.timed_trials + 1);
  return at_stake_ms / ((trials + kTrialsOfDoubt) * (barren + kTrialsOfDoubt) * seconds) *
         (layer.has_ready_worker ? kLoyalty : 1) /
         (1 + kCrowding * static_cast<double>(layer.running));
}

double usual_trial_s(const std::vector<LayerStanding>& layers) {
  double spent_s = 0;
  std::size_t trials = 0;
  for (const LayerStanding& layer : layers) {
    spent_s += layer.spent_s;
    trials += layer.timed_trials;
  }
  return spent_s > 0 ? spent_s / static_cast<double>(trials) : 1;
}

}  // namespace

void LayerStanding::record(std::optional<double> time_ms, std::optional<double> seconds) {
  ++trials;
  if (seconds) {
    spent_s += *seconds;
    ++timed_trials;
  }
  if (!time_ms) return;
  if (!mark_ms || *time_ms < *mark_ms * (1 - kLayerGain)) {
    mark_ms = time_ms;
    trials_at_gain = trials;
  }
  best_ms = std::min(best_ms.value_or(*time_ms), *time_ms);
}

std::optional<std::size_t> next_layer(const std::vector<LayerStanding>& layers) {
  const double usual_s = usual_trial_s(layers);
  const auto rank = [&](const LayerStanding& layer) {
    if (layer.has_starts) {
      // One worker runs all of a layer's starts, unless others have nothing else to do.
      const int stage = layer.running > 0 ? 2 : layer.has_ready_worker ? 4 : 3;
      return std::tuple(stage, static_cast<double>(layer.count) * layer.limit_ms);
    }
    return std::tuple(0, promise_of(layer, usual_s));
  };
  std::optional<std::size_t> chosen;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if (layers[i].is_closed) continue;
    if (!chosen || rank(layers[i]) > rank(layers[*chosen])) chosen = i;
  }
  return chosen;
}

std::optional<double> network_estimate_ms(const std::vector<LayerStanding>& layers) {
  double sum_ms = 0;
  for (const LayerStanding& layer : layers) {
    if (!layer.best_ms && (!layer.is_closed || layer.running > 0)) return std::nullopt;
    sum_ms += static_cast<double>(layer.count) * layer.best_ms.value_or(0);
  }
  return sum_ms;
}

}  // namespace cltune
