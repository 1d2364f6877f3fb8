#include "tuner/cli/network_output.hpp"

#include <algorithm>

#include "results/network_label.hpp"
#include "results/result_json.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/cli/energy_output.hpp"
#include "tuner/cli/survey_output.hpp"
#include "tuner/network/layer_spaces.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune::cli {
namespace {

std::string speed_up_of(double before_ms, double after_ms) {
  return after_ms > 0 ? format_figure(before_ms / after_ms, "x") : "-";
}

void print_network(const NetworkResult& network, const std::string& label) {
  fmt::print("{}\n\n", printable(fmt::format("{} on {}", label, network.target.name)));
  std::vector<LayerResult> layers = network.layers;
  std::ranges::stable_sort(layers, std::ranges::greater(), &LayerResult::total_ms);
  const double layers_ms = network.layers_ms();
  Table table({"layer", "problem", ">count", ">time ms", ">share", ">speed-up", "case"});
  Table configs({"layer", "config"});
  for (const LayerResult& layer : layers) {
    table.add_row({layer.name, layer.problem, std::to_string(layer.count),
                   format_figure(layer.time_ms),
                   layers_ms > 0 ? fmt::format("{:.1f}%", 100 * layer.total_ms() / layers_ms) : "-",
                   speed_up_of(layer.untuned_ms, layer.time_ms), describe_values(layer.the_case)});
    if (!layer.config.empty()) configs.add_row({layer.name, describe(layer.config)});
  }
  table.print("  ");
  fmt::print("\n");
  configs.print("  ");
  fmt::print(
      "\n  latency: {} tuned, {} untuned ({}); the layers alone take {}\n",
      format_figure(network.latency_ms, " ms"), format_figure(network.untuned_latency_ms, " ms"),
      speed_up_of(network.untuned_latency_ms, network.latency_ms), format_figure(layers_ms, " ms"));
  if (const std::optional<EnergySummary>& energy = network.energy) {
    fmt::print("  energy: {} an inference at {}; meter: {}\n",
               format_figure(energy->winner.energy_mj(), " mJ"),
               format_figure(energy->winner.power_w, " W"), meter_in_words(*energy));
  }
  if (!network.imported_from.empty()) {
    fmt::print("  {}\n", printable(fmt::format("imported from {} (driver {})",
                                               network.imported_from, network.target.driver)));
  }
}

void print_spaces_on(const Network& network, const LayerSpaces& spaces, const Store& store,
                     Json* results) {
  Table table({"layer", "problem", ">count", ">configs", ">pruned", "case"});
  for (const LayerSpaces::Entry& entry : spaces.entries()) {
    const DeviceSurvey survey = survey_device(entry.space, {}, store, 0);
    const Counts& counts = survey.counts;
    table.add_row({entry.layer.name, entry.layer.problem, std::to_string(entry.places.size()),
                   fmt::format("{}{}", counts.estimated ? "about " : "", counts.space),
                   std::to_string(counts.pruned()), describe_values(entry.space.the_case())});
    if (results == nullptr) continue;
    results->push_back(device_json(entry.space, survey));
    results->back().erase("configs");
    results->back().update({{"layer", entry.layer.name}, {"count", entry.places.size()}});
  }
  if (results != nullptr || spaces.entries().empty()) return;
  fmt::print("{}\n\n", printable(fmt::format(
                           "{} {} on {}: {}, {} distinct", network.name, name_of(network.precision),
                           spaces.entries().front().space.target().name,
                           count_of(network.layers.size(), "layer"), spaces.entries().size())));
  table.print("  ");
  fmt::print("\n");
}

}  // namespace

void print_networks(const std::vector<NetworkResult>& networks, const std::vector<Result>& results,
                    bool as_json) {
  if (as_json) {
    Json document{{"results", Json::array()}, {"networks", Json::array()}};
    for (const Result& result : results) document["results"].push_back(json_of(result));
    for (const NetworkResult& network : networks) document["networks"].push_back(json_of(network));
    print_json(document);
    return;
  }
  for (const NetworkResult& network : networks) {
    if (&network != &networks.front()) fmt::print("\n");
    print_network(network, label_among(network, networks));
  }
}

void print_network_spaces(const Network& network, const std::vector<Device>& devices,
                          const Store& store, bool as_json) {
  Json results = Json::array();
  for (const Device& device : devices) {
    const LayerSpaces spaces(network, device.target);
    if (const auto reason = spaces.refusal(1)) {
      if (devices.size() == 1) throw InputError("{}, {}", network.name, *reason);
      print_note("skipped: " + *reason);
      continue;
    }
    print_spaces_on(network, spaces, store, as_json ? &results : nullptr);
  }
  if (as_json) print_json({{"results", results}});
}

}  // namespace cltune::cli
