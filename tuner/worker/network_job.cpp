#include "tuner/worker/network_job.hpp"

#include "tuner/network/packed_network.hpp"
#include "tuner/network/session.hpp"
#include "tuner/support/clock.hpp"
#include "tuner/support/random.hpp"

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
                              TunerLink& link) {
  link.work_on(0);
  const UnpackedNetwork given = unpack_network(path);
  const SessionOptions options{
      .on_compile = [&](std::size_t, std::size_t) { link.report_building(); }};
  Session untuned(given.network, device, Store({}, Store::Access::read), options);
  Session tuned(given.network, device, Store(given.database, Store::Access::read), options);
  link.wait_for_device();
  for (Session* session : {&untuned, &tuned}) {
    link.report_running();
    give_random_inputs(given.network, *session);
    session->run();
  }

  JobResult result;
  result.samples_ms.resize(series_count);
  constexpr std::size_t kFewestTurns = 2;
  constexpr std::size_t kMostTurns = 8;
  const Repeats turn{.most = 12, .seconds = seconds / (4 * kMostTurns)};
  const auto take_turn = [&](Session& session, std::vector<double>& runs_ms) {
    link.report_running();
    for (const double time_ms : time_runs(session, turn)) runs_ms.push_back(time_ms);
  };
  const auto start = std::chrono::steady_clock::now();
  for (std::size_t turns = 0;
       turns < kFewestTurns || (turns < kMostTurns && seconds_since(start) < seconds / 2);
       ++turns) {
    take_turn(untuned, result.samples_ms[untuned_runs]);
    take_turn(tuned, result.samples_ms[tuned_runs]);
  }
  const Repeats by_layer{.most = 25, .seconds = seconds / 4};
  result.samples_ms[untuned_layers] = time_layers(untuned, by_layer);
  result.samples_ms[tuned_layers] = time_layers(tuned, by_layer);
  for (const LayerChoice& choice : tuned.choices()) result.configs.push_back(choice.config);
  return result;
}

}  // namespace cltune
