#include "tuner/sweep/energy_search.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

namespace cltune {
namespace {

/// Time is least at x = 2, and power falls faster than time rises until x = 8.
struct Chip {
  static constexpr std::uint16_t kSide = 12;

  static double time_ms(ConfigView config) {
    return 1 + 0.006 * std::pow(config[0] - 2.0, 2) + 0.1 * std::pow(config[1] - 5.0, 2);
  }
  static double power_w(ConfigView config) { return 100 - 5.5 * std::min<int>(config[0], 8); }

  explicit Chip(double time_exponent, bool (*is_timed)(const Config&)) {
    search.time_exponent = time_exponent;
    std::vector<Value> values;
    values.reserve(kSide);
    for (std::int64_t value = 0; value < kSide; ++value) values.emplace_back(value);
    space = {{{"X", values}, {"Y", values}}, {ConfigList(2)}};
    for (std::uint16_t x = 0; x < kSide; ++x) {
      for (std::uint16_t y = 0; y < kSide; ++y) {
        const Config config{x, y};
        space.configs.listed.push_back(config);
        if (is_timed(config)) search.times_ms[config] = time_ms(config);
      }
    }
    search.time = [](const Config& config) { return time_ms(config); };
    search.meter = [](const Config& config) {
      return EnergySearch::Metered{power_w(config), time_ms(config)};
    };
    search.may_time_more = [] { return false; };
    search.is_time_up = [] { return false; };
  }

  /// The least cost of all, over the least that was metered.
  [[nodiscard]] double share_of_optimum() const {
    double least = HUGE_VAL;
    double found = HUGE_VAL;
    for (std::size_t i = 0; i < space.configs.listed.size(); ++i) {
      const Config config = space.configs.listed.at(i);
      const double cost = power_w(config) * std::pow(time_ms(config), search.time_exponent);
      least = std::min(least, cost);
      if (search.metered.contains(config)) found = std::min(found, cost);
    }
    return least / found;
  }

  SearchSpace space;
  EnergySearch search;
};

TEST_CASE("a few readings find a frugal config that is not the fastest") {
  for (const double exponent : {1.0, 2.0}) {
    Chip chip(exponent, [](const Config&) { return true; });
    chip.search.run(chip.space, 15, 1);
    CHECK(chip.search.metered.size() <= 15);
    CHECK(chip.share_of_optimum() > 0.98);
  }
}

TEST_CASE("a config too slow to win at any plausible power is never metered") {
  Chip chip(1, [](const Config&) { return true; });
  chip.search.idle_w = 50;
  chip.search.run(chip.space, SIZE_MAX, 1);
  CHECK(chip.share_of_optimum() == 1);
  for (const auto& [config, point] : chip.search.metered) CHECK(point.run_ms < 2);
}

TEST_CASE("spare trials reach configs that the search for time never tried, and no more are made") {
  Chip chip(1, [](const Config& config) { return config[0] < 4; });
  const std::size_t budget = chip.search.times_ms.size() + 15;
  chip.search.may_time_more = [&] { return chip.search.times_ms.size() < budget; };
  chip.search.run(chip.space, 20, 1);
  CHECK(chip.search.times_ms.size() <= budget);
  CHECK(chip.share_of_optimum() > 0.95);
}

TEST_CASE("out of time, one config that works is still metered") {
  Chip chip(1, [](const Config&) { return true; });
  chip.search.is_time_up = [] { return true; };
  chip.search.meter = [](const Config& config) -> std::optional<EnergySearch::Metered> {
    if (config == Config{2, 5}) return std::nullopt;
    return EnergySearch::Metered{Chip::power_w(config), Chip::time_ms(config)};
  };
  chip.search.run(chip.space, 20, 1);
  CHECK(chip.search.metered.size() == 1);
  CHECK_FALSE(chip.search.times_ms.at({2, 5}));
}

}  // namespace
}  // namespace cltune
