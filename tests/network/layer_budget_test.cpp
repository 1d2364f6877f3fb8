#include "tuner/network/layer_budget.hpp"

#include <doctest/doctest.h>

#include <deque>
#include <functional>

namespace cltune {
namespace {

struct ScriptedLayer {
  LayerStanding standing;
  /// The time of each trial, by its number.
  std::function<std::optional<double>(std::size_t)> time_ms;
  double trial_s = 1;
};

ScriptedLayer steady_layer(double time_ms, double limit_ms, std::size_t count = 1) {
  return {{.count = count, .limit_ms = limit_ms}, [=](std::size_t) { return time_ms; }};
}

struct ScriptedSweep {
  std::vector<std::size_t> trials;
  /// The layer of each trial, in the order of their starts.
  std::vector<std::size_t> order;
  /// How often a worker had to set up another layer.
  std::size_t changes = 0;
};

/// Every layer has two starts, and the trials end in the order in which they began.
ScriptedSweep run_script(const std::vector<ScriptedLayer>& script, std::size_t trials,
                         std::size_t workers = 1) {
  std::vector<LayerStanding> layers;
  layers.reserve(script.size());
  for (const ScriptedLayer& layer : script) layers.push_back(layer.standing);
  ScriptedSweep sweep{std::vector<std::size_t>(layers.size())};
  std::deque<std::size_t> running;
  while (sweep.order.size() < trials) {
    std::optional<std::size_t> ready;
    if (running.size() == workers) {
      ready = running.front();
      running.pop_front();
      LayerStanding& ended = layers[*ready];
      --ended.running;
      ended.record(script[*ready].time_ms(ended.trials), script[*ready].trial_s);
    }
    for (std::size_t i = 0; i < layers.size(); ++i) layers[i].has_ready_worker = ready == i;
    const std::size_t next = next_layer(layers).value();
    sweep.changes += ready != next ? 1 : 0;
    sweep.order.push_back(next);
    running.push_back(next);
    ++layers[next].running;
    layers[next].has_starts = ++sweep.trials[next] < 2;
  }
  return sweep;
}

}  // namespace

TEST_CASE("every layer has its starts before any is searched, the heaviest first") {
  const std::vector script{steady_layer(1, 0.5), steady_layer(100, 2), steady_layer(1, 1, 3)};
  CHECK(run_script(script, 7).order == std::vector<std::size_t>{2, 2, 1, 1, 0, 0, 1});
  // Workers begin on layers of their own, and then share the starts that are left.
  CHECK(run_script(script, 4, 4).order == std::vector<std::size_t>{2, 1, 0, 2});
}

TEST_CASE("trials go where the network's time goes") {
  const std::vector<std::size_t> trials =
      run_script({steady_layer(1, 0.1), steady_layer(16, 1.6), steady_layer(1, 0.1, 16),
                  steady_layer(0.001, 0.0001)},
                 1000)
          .trials;
  CHECK(trials[1] > 2 * trials[0]);
  CHECK(trials[2] > 2 * trials[0]);
  CHECK(trials[0] > 50);
  CHECK(trials[3] == 2);
}

TEST_CASE("a layer near the device's limit gets fewer trials, and one past it is not given up") {
  const std::vector<std::size_t> trials =
      run_script({steady_layer(1, 0.05), steady_layer(1, 0.97), steady_layer(1, 3)}, 3000, 8)
          .trials;
  CHECK(trials[0] > trials[1]);
  CHECK(trials[2] > trials[1]);
  CHECK(trials[1] > 300);
}

TEST_CASE("a layer that keeps gaining gets more trials, and one whose trials are slow fewer") {
  ScriptedLayer gaining = steady_layer(1, 0.01);
  gaining.time_ms = [](std::size_t trial) { return 1 - 0.002 * static_cast<double>(trial); };
  const std::vector<std::size_t> by_gain = run_script({steady_layer(1, 0.01), gaining}, 300).trials;
  CHECK(by_gain[1] > 2 * by_gain[0]);

  ScriptedLayer slow = steady_layer(1, 0.01);
  slow.trial_s = 25;
  const std::vector<std::size_t> by_cost = run_script({steady_layer(1, 0.01), slow}, 300).trials;
  CHECK(by_cost[0] > 2 * by_cost[1]);
}

TEST_CASE("a layer in which nothing has worked yet is searched by its limit") {
  ScriptedLayer failing = steady_layer(1, 0.5);
  failing.time_ms = [](std::size_t) { return std::nullopt; };
  CHECK(run_script({steady_layer(1, 0.5), failing}, 100).trials[1] > 20);
}

TEST_CASE("many workers seldom change layers") {
  std::vector<ScriptedLayer> script;
  script.reserve(27);
  for (int i = 1; i <= 27; ++i) script.push_back(steady_layer(0.01 * i, 0.004 * i, 1 + i % 4));
  const ScriptedSweep sweep = run_script(script, 4000, 16);
  CHECK(sweep.changes < 4000 / 10);
  CHECK(sweep.trials[26] > 4 * sweep.trials[0]);
}

TEST_CASE("closed layers get nothing, and the estimate waits for the open ones") {
  std::vector<LayerStanding> layers{{.count = 3}, {.count = 2}};
  layers[0].record(2, 1);
  layers[0].record(5, 1);
  layers[0].is_closed = true;
  CHECK(next_layer(layers) == 1);
  CHECK(!network_estimate_ms(layers));
  layers[1].record(0.5, std::nullopt);
  CHECK(network_estimate_ms(layers) == 7);
  layers[1].is_closed = true;
  CHECK(!next_layer(layers));
}

}  // namespace cltune
