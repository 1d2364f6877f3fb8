#include "tuner/energy/window.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "tests/energy/meters.hpp"
#include "tuner/energy/polled_meter.hpp"

namespace cltune::testing {
namespace {

constexpr WindowDemand kCounterDemand{.counts_energy = true,
                                      .settle_s = 0.45,
                                      .shortest_s = 0.5,
                                      .periods = 10,
                                      .enough_s = 8,
                                      .drift = 0.03};

struct Simulated {
  double power_w = 0;
  double end_s = 0;
};

/// Feeds a counter's updates, each noticed up to 2 ms late, until they suffice.
Simulated simulate(double period_s, const std::function<double(double)>& watts_at,
                   unsigned seed = 1) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> share;
  std::vector<MeterUpdate> updates;
  double joules = 0;
  double now_s = share(random) * period_s;
  while (true) {
    joules += watts_at(now_s - period_s / 2) * period_s;
    updates.push_back({now_s + 0.002 * share(random), joules});
    if (const auto window = find_power_window(updates, kCounterDemand)) {
      return {window->power_w, now_s};
    }
    now_s += period_s;
    REQUIRE(now_s < 100);
  }
}

TEST_CASE("a second of a 100 ms counter is right within 0.2%, whatever its phase") {
  for (unsigned seed = 0; seed < 50; ++seed) {
    const Simulated result = simulate(
        0.1, [](double time_s) { return time_s < 0.2 ? 70.0 : 400.0; }, seed);
    CHECK(std::abs(result.power_w - 400) < 0.8);
    CHECK(result.end_s < 1.6);
  }
}

TEST_CASE("the measurement's length follows the meter's period") {
  const auto steady = [](double) { return 10.0; };
  CHECK(simulate(0.01, steady).end_s < 1);
  CHECK(simulate(0.5, steady).end_s > 5);
  CHECK(simulate(10, steady).end_s < 31);
}

TEST_CASE("drifting power is waited for, but not for ever") {
  const auto ramp = [](double time_s) { return 100 * std::min(time_s, 1.5); };
  CHECK(simulate(0.1, ramp).power_w == doctest::Approx(150).epsilon(0.02));
  CHECK(simulate(0.1, [](double time_s) { return std::exp(time_s); }).end_s < 5);
}

TEST_CASE("watts are weighted by how long they stood") {
  const std::vector<MeterUpdate> updates{{0.1, 99}, {1, 10}, {4, 30}, {5, 0}};
  CHECK(find_power_window(updates, {.periods = 2, .drift = 1}).value().power_w == 15);
}

TEST_CASE("only a part that may be switched off may idle at zero") {
  MeterTraits traits{.counts_energy = true, .patience_s = 0.02};
  PolledMeter stuck({.traits = traits, .read = [] { return 5.0; }});
  CHECK_THROWS_AS(static_cast<void>(measure_idle_w(stuck, [] {})), MeterError);
  traits.may_rest = true;
  PolledMeter resting({.traits = traits, .read = [] { return 5.0; }});
  CHECK(measure_idle_w(resting, [] {}) == 0);
  check_contains(failure_of(resting), "shows 0 W");
}

TEST_CASE("batches grow from one run, and a failing run ends the measurement") {
  PolledMeter meter({.traits = {.patience_s = 60}, .read = [] { return 5.0; }});
  std::size_t first = 0;
  const auto run = [&](std::size_t runs) {
    if (first == 0) first = runs;
    if (runs > 100) throw Error("enough");
  };
  CHECK_THROWS_WITH(static_cast<void>(measure_load(meter, Effort::glance, run)), "enough");
  CHECK(first == 1);
}

}  // namespace
}  // namespace cltune::testing
