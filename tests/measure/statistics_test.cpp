#include "tuner/measure/statistics.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <numeric>
#include <random>

namespace cltune {

TEST_CASE("the median's interval uses the tabulated ranks") {
  for (const auto& [count, rank] :
       {std::pair{1, 1}, {6, 1}, {9, 2}, {20, 6}, {41, 14}, {100, 40}}) {
    std::vector<double> samples(count);
    std::iota(samples.rbegin(), samples.rend(), 1);
    CHECK(median_interval(samples).low == rank);
    CHECK(median_interval(samples).high == count + 1 - rank);
    CHECK(median(samples) == (count + 1) / 2.0);
  }
}

TEST_CASE("the interval covers the true median of skewed noise 95 times in 100") {
  std::mt19937 engine(1);
  std::exponential_distribution<double> noise;
  int covered = 0;
  for (int repeat = 0; repeat < 2000; ++repeat) {
    std::vector<double> samples(21);
    for (double& sample : samples) sample = noise(engine);
    const Interval interval = median_interval(samples);
    covered += interval.low <= std::log(2) && std::log(2) <= interval.high ? 1 : 0;
  }
  CHECK(covered >= 1900);
}

TEST_CASE("a slow spell that covers more of one series does not decide") {
  CHECK(fastest_series({{11, 11, 11, 33, 33}, {10, 10, 30, 30, 30}}) == 1);
}

TEST_CASE("a winner is clear once noise cannot hide a faster rival") {
  const auto series = [](std::size_t rounds, double rival, double disturbed) {
    std::vector<std::vector<double>> times{std::vector(rounds, 1.0), std::vector(rounds, rival)};
    for (std::size_t round = 0; round < rounds; round += 3) times[0][round] = disturbed;
    return times;
  };
  CHECK(has_clear_winner(series(21, 1.1, 1)));
  CHECK(has_clear_winner(series(21, 1.001, 1.01)));
  CHECK_FALSE(has_clear_winner(series(21, 1.1, 2)));
  CHECK(has_clear_winner(series(201, 1.1, 2)));
}

}  // namespace cltune
