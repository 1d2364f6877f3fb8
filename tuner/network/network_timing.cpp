#include "tuner/network/network_timing.hpp"

#include <fmt/format.h>

#include "tuner/measure/statistics.hpp"
#include "tuner/measure/worker_pool.hpp"
#include "tuner/network/distinct_layers.hpp"
#include "tuner/network/packed_network.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

JobResult run_in_worker(const Network& network, const Device& device, const Store& store,
                        const Metering& metering, Pacer& pacer) {
  // One step may be a whole run, in which some drivers also compile.
  constexpr Timeouts kPatient{.run_s = 1800, .build_s = 1800};
  const PackedNetwork packed(network, store.path());
  WorkerPool pool(device, 1);
  pool.load({}, kPatient);
  pool.submit({.kind = Job::Kind::network,
               .allowance = {kNetworkTimingSeconds},
               .path = packed.path(),
               .metering = metering});
  while (true) {
    pacer.tick("running the whole network");
    std::vector<JobResult> done = pool.poll(std::chrono::milliseconds(200));
    if (!done.empty()) return std::move(done.front());
  }
}

std::string describe_input_shapes(const Network& network) {
  std::vector<std::string> shapes;
  shapes.reserve(network.inputs.size());
  for (const Port& port : network.inputs) {
    shapes.push_back(port.shape.empty() ? "1" : fmt::format("{}", fmt::join(port.shape, "x")));
  }
  return join(shapes, "+");
}

}  // namespace

NetworkResult time_network(const Network& network, const Device& device, const Store& store,
                           EnergyGauge& gauge, Pacer& pacer) {
  const JobResult timed =
      run_in_worker(network, device, store, gauge.request(Effort::careful, 1), pacer);
  if (timed.outcome.status != Status::ok) {
    throw DeviceFailure("{} does not run as a whole on {}; its layers' results are stored\n{}",
                        network.name, device.target.name, timed.outcome.message);
  }
  NetworkResult result{.name = network.name,
                       .key = network.key,
                       .precision = name_of(network.precision),
                       .batch = network.batch,
                       .input = describe_input_shapes(network),
                       .target = device.target,
                       .latency_ms = median(timed.samples_ms[tuned_runs]),
                       .untuned_latency_ms = median(timed.samples_ms[untuned_runs])};
  for (const std::vector<Observation>& metered : gauge.observe(timed.readings, pacer)) {
    result.energy = gauge.summarise({.outcome = {.observations = metered}}, {});
  }
  for (const auto& [places] : distinct_layers(network)) {
    const Layer& first = network.layers[places.front()];
    LayerResult layer{first.name,    first.operators, places.size(),
                      first.problem, first.the_case,  timed.configs.at(places.front())};
    const auto count = static_cast<double>(places.size());
    for (const std::size_t place : places) {
      layer.time_ms += timed.samples_ms[tuned_layers].at(place) / count;
      layer.untuned_ms += timed.samples_ms[untuned_layers].at(place) / count;
    }
    result.layers.push_back(std::move(layer));
  }
  return result;
}

}  // namespace cltune
