// How long `auto` takes to choose a candidate after 1,000 trials, in a space of a million configs.

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>

#include "tuner/search/strategy.hpp"
#include "tuner/support/random.hpp"

namespace {

constexpr std::size_t kAxes = 10;
constexpr std::size_t kValues = 4;

cltune::SearchSpace full_grid() {
  cltune::SearchSpace space{.configs = {cltune::ConfigList(kAxes)}};
  for (std::size_t axis = 0; axis < kAxes; ++axis) {
    space.axes.push_back({fmt::format("P{}", axis), {1, 2, 4, 8}});
  }
  for (std::size_t number = 0; number < std::size_t{1} << 2 * kAxes; ++number) {
    cltune::Config config(kAxes);
    for (std::size_t axis = 0; axis < kAxes; ++axis) {
      config[axis] = static_cast<std::uint16_t>((number >> 2 * (kAxes - 1 - axis)) % kValues);
    }
    space.configs.listed.push_back(config);
  }
  return space;
}

double rugged_time(const cltune::Config& config, cltune::Random& random) {
  double time = 1 + 0.1 * random.fraction();
  for (std::size_t axis = 1; axis < kAxes; ++axis) {
    time += std::abs(std::sin(config[axis] * (1.0 + config[axis - 1]) + static_cast<double>(axis)));
  }
  return time;
}

}  // namespace

int main() {
  const cltune::SearchSpace space = full_grid();
  const auto strategy = cltune::make_strategy("auto", space, 0);
  cltune::Random random(0);
  std::vector<double> times_ms;
  for (int trial = 0; trial < 1200; ++trial) {
    const auto start = std::chrono::steady_clock::now();
    const cltune::Config config = strategy->ask(1).front();
    strategy->tell(config, rugged_time(config, random));
    const std::chrono::duration<double, std::milli> taken =
        std::chrono::steady_clock::now() - start;
    if (trial >= 1000) times_ms.push_back(taken.count());
  }
  std::ranges::sort(times_ms);
  fmt::print(
      "proposals 1,001 to 1,200 among {} configs: mean {:.2f} ms, median {:.2f}, longest {:.1f}\n",
      space.configs.listed.size(),
      std::accumulate(times_ms.begin(), times_ms.end(), 0.0) / static_cast<double>(times_ms.size()),
      times_ms[times_ms.size() / 2], times_ms.back());
}
