#include "tuner/search/neighbours.hpp"

namespace cltune {

std::vector<std::size_t> adjacent_values(const Axis& axis, std::size_t value) {
  std::vector<std::size_t> adjacent;
  if (axis.is_ordered()) {
    if (value > 0) adjacent.push_back(value - 1);
    if (value + 1 < axis.values.size()) adjacent.push_back(value + 1);
    return adjacent;
  }
  for (std::size_t other = 0; other < axis.values.size(); ++other) {
    if (other != value) adjacent.push_back(other);
  }
  return adjacent;
}

std::optional<Config> move_to(const SearchSpace& space, const Config& from, std::size_t axis,
                              std::size_t value, Random& random) {
  constexpr int kMostRepairs = 2;
  std::vector<Config> frontier{from};
  frontier[0][axis] = static_cast<std::uint16_t>(value);
  for (int repairs = 0;; ++repairs) {
    random.shuffle(frontier);
    for (const Config& config : frontier) {
      if (space.configs.contains(config)) return config;
    }
    if (repairs == kMostRepairs) return std::nullopt;
    std::vector<Config> next;
    for (const Config& config : frontier) {
      for (std::size_t other = 0; other < config.size(); ++other) {
        if (other == axis) continue;
        for (const std::size_t step : adjacent_values(space.axes[other], config[other])) {
          next.emplace_back(config)[other] = static_cast<std::uint16_t>(step);
        }
      }
    }
    frontier = std::move(next);
  }
}

}  // namespace cltune
