#include "tuner/search/strategy.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "tests/helpers/errors.hpp"
#include "tests/helpers/property.hpp"

namespace cltune {
namespace {

/// Three axes of `side` values, less the configs whose indices add up to a multiple of 7.
SearchSpace cube_space(std::uint16_t side) {
  SearchSpace space{.configs = {ConfigList(3)}};
  for (const char* name : {"A", "B", "C"}) {
    Axis& axis = space.axes.emplace_back(Axis{name});
    for (int value = 1; value <= side; ++value) axis.values.emplace_back(value);
  }
  for (int i = 0; i < side * side * side; ++i) {
    const Config config{std::uint16_t(i / side / side), std::uint16_t(i / side % side),
                        std::uint16_t(i % side)};
    if ((config[0] + config[1] + config[2]) % 7 != 0) space.configs.listed.push_back(config);
  }
  return space;
}

/// A bowl with its bottom at {9, 2, 5}, and a face that fails.
std::optional<double> bowl_time(const Config& config) {
  if (config[0] == 0) return std::nullopt;
  return 1 + std::hypot(config[0] - 9, config[1] - 2, config[2] - 5);
}

std::vector<Config> proposals_of(const std::string& name, const SearchSpace& space,
                                 std::uint64_t seed, std::size_t batch, std::size_t budget) {
  const auto strategy = make_strategy(name, space, seed);
  std::vector<Config> asked;
  while (asked.size() < budget) {
    const std::vector<Config> configs = strategy->ask(batch);
    if (configs.empty()) break;
    for (const Config& config : configs) {
      strategy->tell(config, bowl_time(config));
      asked.push_back(config);
    }
  }
  return asked;
}

}  // namespace

TEST_CASE("every strategy covers the space once, and repeats itself for a seed") {
  const SearchSpace space = cube_space(4);
  testing::check_property(8, [&](std::uint64_t seed) {
    const auto batch = *rc::gen::inRange<std::size_t>(1, 6);
    for (const std::string& name : strategy_names()) {
      const std::vector<Config> asked = proposals_of(name, space, seed, batch, 1000);
      RC_ASSERT(asked.size() == space.configs.listed.size());
      RC_ASSERT(std::set(asked.begin(), asked.end()).size() == asked.size());
      for (const Config& config : asked) RC_ASSERT(space.configs.listed.find(config).has_value());
      RC_ASSERT(proposals_of(name, space, seed, batch, 1000) == asked);
    }
  });
}

TEST_CASE("what a strategy was told of or must leave alone, it does not propose") {
  const SearchSpace space = cube_space(2);
  for (const std::string& name : strategy_names()) {
    const auto strategy = make_strategy(name, space, 0);
    strategy->tell(space.configs.listed.at(0), 1.0);
    strategy->reserve(space.configs.listed.at(1));
    CHECK(strategy->ask(100).size() == space.configs.listed.size() - 2);
  }
}

TEST_CASE("auto begins at the starts, and finds the bottom of a bowl in a few trials") {
  SearchSpace space = cube_space(12);
  space.starts = {{3, 8, 1}};
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const std::vector<Config> asked = proposals_of("auto", space, seed, 2, 80);
    CHECK(asked.front() == space.starts.front());
    CHECK(std::ranges::count(asked, Config{9, 2, 5}) == 1);
  }
}

TEST_CASE("the heuristics begin at the starts, and end nearer the bottom than random draws") {
  SearchSpace space = cube_space(16);
  space.starts = {{3, 14, 12}};
  const auto mean_best_time = [&](const std::string& name, std::size_t batch) {
    constexpr int kSeeds = 10;
    double sum = 0;
    for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
      const std::vector<Config> asked = proposals_of(name, space, seed, batch, 100);
      if (name != "random") CHECK(asked.front() == space.starts.front());
      double best = HUGE_VAL;
      for (const Config& config : asked) best = std::min(best, bowl_time(config).value_or(best));
      sum += best;
    }
    return sum / kSeeds;
  };
  const double by_chance = mean_best_time("random", 1);
  for (const std::string name : {"local", "genetic", "annealing"}) {
    CAPTURE(name);
    CHECK(mean_best_time(name, 1) < 0.7 * by_chance);
    CHECK(mean_best_time(name, 4) < 0.7 * by_chance);
  }
}

TEST_CASE("in a sampled set the heuristics reach members that the sample lacks, and no others") {
  const SearchSpace whole = cube_space(12);
  SearchSpace space{.axes = whole.axes, .configs = {ConfigList(3)}};
  for (std::size_t position = 0; position < whole.configs.listed.size(); position += 61) {
    space.configs.listed.push_back(whole.configs.listed[position]);
  }
  space.configs.member = [&](ConfigView config) { return whole.configs.contains(config); };
  space.configs.estimated_size = whole.configs.size();
  for (const std::string name : {"local", "genetic", "annealing"}) {
    CAPTURE(name);
    const std::vector<Config> asked = proposals_of(name, space, 0, 3, 60);
    CHECK(std::set(asked.begin(), asked.end()).size() == 60);
    CHECK(asked.size() > space.configs.listed.size());
    CHECK(std::ranges::all_of(asked, space.configs.member));
  }
}

TEST_CASE("no strategy proposes what is pruned, or gives up while everything fails") {
  SearchSpace space = cube_space(4);
  space.is_pruned = [](ConfigView config) { return config[0] != 0; };
  for (const std::string& name : strategy_names()) {
    CAPTURE(name);
    const std::vector<Config> asked = proposals_of(name, space, 0, 2, 1000);
    CHECK(asked.size() == 15);
    CHECK(std::ranges::none_of(asked, space.is_pruned));
  }
}

TEST_CASE("an unknown strategy gets a suggestion") {
  testing::check_contains(testing::error_of([] { check_strategy_name("rnadom"); }), "random");
}

}  // namespace cltune
