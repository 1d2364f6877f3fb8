#include "tuner/search/local_search.hpp"

#include <algorithm>

#include "tuner/search/neighbours.hpp"

namespace cltune {

void LocalSearch::tell(const Config& config, std::optional<double> time) {
  StepwiseStrategy::tell(config, time);
  if (const auto origin = origins_.extract(config)) {
    constexpr double kFailureRatio = 4;
    ratios_[origin.mapped().move] = time ? *time / origin.mapped().time : kFailureRatio;
  }
}

std::optional<Config> LocalSearch::free_neighbour(const Config& from, double time) {
  std::vector<Move> moves;
  for (std::size_t axis = 0; axis < from.size(); ++axis) {
    for (const std::size_t value : adjacent_values(space().axes[axis], from[axis])) {
      moves.emplace_back(axis, value);
    }
  }
  random().shuffle(moves);
  std::ranges::stable_sort(moves, {}, [&](const Move& move) {
    const auto known = ratios_.find(move);
    return known != ratios_.end() ? known->second : 1.0;
  });
  for (const Move& move : moves) {
    std::optional<Config> to = move_to(space(), from, move.first, move.second, random());
    if (!to || !is_free(*to)) continue;
    origins_[*to] = {move, time};
    return to;
  }
  return std::nullopt;
}

std::optional<Config> LocalSearch::choose() {
  if (auto start = free_start()) return start;
  // Each result in turn, so that a rugged space gets more than one hill climbed.
  for (const auto& [time, config] : ranking()) {
    if (exhausted_.contains(config)) continue;
    if (auto neighbour = free_neighbour(config, time)) return neighbour;
    exhausted_.insert(config);
  }
  return free_random_config();
}

}  // namespace cltune
