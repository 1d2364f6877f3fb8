#include "tuner/worker/network_job.hpp"

#include <array>

#include "tuner/measure/statistics.hpp"
#include "tuner/network/packed_network.hpp"
#include "tuner/network/session.hpp"
#include "tuner/support/clock.hpp"
#include "tuner/support/random.hpp"
#include "tuner/worker/meter_job.hpp"

namespace cltune {
namespace {

/// Chips run faster on zeros than on real data.
void give_random_inputs(const Network& network, Session& session) {
  constexpr std::size_t kLevels = 256;
  Random random(0);
  for (std::size_t place = 0; place < network.inputs.size(); ++place) {
    const Port& port = network.inputs[place];
    Array array = Array::zeros(network.tensors[port.tensor].type, port.shape);
    if (!is_floating(array.type)) continue;
    for (std::size_t i = 0, count = array.count(); i < count; ++i) {
      array.set(i, 2 * static_cast<double>(random.below(kLevels)) / kLevels - 1);
    }
    session.set_input(place, array);
  }
}

}  // namespace

JobResult time_packed_network(const std::string& path, const Device& device, double seconds,
                              const Metering& metering, TunerLink& link) {
  link.work_on(0);
  const UnpackedNetwork given = unpack_network(path);
  const SessionOptions options{
      .on_compile = [&](std::size_t, std::size_t) { link.report_building(); }};
  Session untuned(given.network, device, Store({}, Store::Access::read), options);
  Session tuned(given.network, device, Store(given.database, Store::Access::read), options);
  link.wait_for_device();
  const std::array sessions{&untuned, &tuned};
  for (Session* session : sessions) give_random_inputs(given.network, *session);

  // By session: the times of whole runs, and then of each layer.
  const std::size_t layer_count = given.network.layers.size();
  std::array<std::vector<double>, 2> runs_ms;
  std::vector layers_ms(2, std::vector<std::vector<double>>(layer_count));
  constexpr std::size_t kFewestTurns = 3;
  constexpr std::size_t kMostTurns = 50;
  const auto start = std::chrono::steady_clock::now();
  for (std::size_t turn = 0;
       turn < kFewestTurns || (turn < kMostTurns && seconds_since(start) < seconds); ++turn) {
    for (std::size_t i = 0; i < sessions.size(); ++i) {
      link.report_running();
      // The other's weights have taken the caches, which a network that runs alone keeps.
      if (turn == 0 || runs_ms[i].back() < 1e3 * seconds / kMostTurns) sessions[i]->run();
      const std::vector<double> each_ms = sessions[i]->run_timing_layers();
      for (std::size_t place = 0; place < layer_count; ++place) {
        layers_ms[i][place].push_back(each_ms.at(place));
      }
      runs_ms[i].push_back(sessions[i]->run());
    }
  }

  JobResult result{.samples_ms = {runs_ms[0], runs_ms[1], {}, {}}};
  for (std::size_t place = 0; place < layer_count; ++place) {
    result.samples_ms[untuned_layers].push_back(median(layers_ms[0][place]));
    result.samples_ms[tuned_layers].push_back(median(layers_ms[1][place]));
  }
  for (const LayerChoice& choice : tuned.choices()) result.configs.push_back(choice.config);
  const RunMany run_tuned = [&](std::size_t runs) {
    for (std::size_t run = 0; run < runs; ++run) tuned.run();
  };
  result.readings = take_readings(device, metering, {run_tuned}, link);
  return result;
}

}  // namespace cltune
