#include "reports/report_networks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/page_view.hpp"
#include "reports/report_items.hpp"
#include "reports/report_words.hpp"
#include "results/network_label.hpp"
#include "results/result_json.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune::reporting {
namespace {

/// These times have no intervals, and closer ones are a tie.
constexpr double kNetworkTie = 1.02;

using NetworkRuns = std::vector<const ReportedNetwork*>;

/// Each network's runs, the fastest first; those on the most devices come first, then the newest.
std::vector<NetworkRuns> runs_by_network(const ReportInput& input) {
  std::map<std::pair<std::string, std::size_t>, NetworkRuns> by_key;
  for (const ReportedNetwork& run : input.networks) {
    by_key[{run.result.key, run.result.layers.size()}].push_back(&run);
  }
  std::vector<NetworkRuns> networks;
  networks.reserve(by_key.size());
  for (auto& [key, runs] : by_key) {
    std::ranges::stable_sort(runs, {}, [](const auto* run) { return run->result.latency_ms; });
    networks.push_back(std::move(runs));
  }
  std::ranges::stable_sort(networks, std::greater(), [](const NetworkRuns& runs) {
    return std::pair(runs.size(), runs.front()->result.created_at);
  });
  return networks;
}

/// Gives each cell "best", "tie", "behind" or "only".
void judge_cells(Json& cells, const char* time) {
  std::vector<double> times_ms;
  times_ms.reserve(cells.size());
  for (const Json& cell : cells) times_ms.push_back(cell.at(time));
  const auto leads = [reach_ms = kNetworkTie * std::ranges::min(times_ms)](double time_ms) {
    return time_ms <= reach_ms;
  };
  const char* lead = cells.size() == 1                             ? "only"
                     : std::ranges::count_if(times_ms, leads) == 1 ? "best"
                                                                   : "tie";
  for (Json& cell : cells) cell["verdict"] = leads(cell.at(time)) ? lead : "behind";
}

std::string network_headline(const NetworkRuns& runs, const Labels& labels) {
  const NetworkResult& best = runs.front()->result;
  const std::string& leader = labels.at(runs.front()->host.device);
  const std::string time =
      fmt::format("{} ms ({} untuned)", figure(best.latency_ms), figure(best.untuned_latency_ms));
  if (runs.size() == 1) return fmt::format("{} takes {}.", leader, time);
  const std::string& second = labels.at(runs[1]->host.device);
  const double factor = runs[1]->result.latency_ms / best.latency_ms;
  if (factor <= kNetworkTie) return fmt::format("{} and {} tie, at {}.", leader, second, time);
  return fmt::format("{} is fastest, at {}, {}× as fast as {}.", leader, time, figure(factor),
                     second);
}

Json network_json(const NetworkRuns& runs, const Labels& labels, const auto& device_id) {
  const NetworkResult& first = runs.front()->result;
  Json totals = Json::array();
  for (const ReportedNetwork* run : runs) {
    const NetworkResult& result = run->result;
    totals.push_back({{"device", device_id(run->host)},
                      {"latency_ms", result.latency_ms},
                      {"untuned_latency_ms", result.untuned_latency_ms},
                      {"old_latency_ms", json_or_null(run->old_latency_ms)},
                      {"layers_ms", result.layers_ms()},
                      {"driver", result.target.driver},
                      {"date", result.created_at},
                      {"command", result.command}});
    const Json energy = energy_json(result.energy);
    for (const char* name : {"energy_mj", "power_w", "idle_power_w", "meter"})
      totals.back()[name] = energy.at(name);
  }
  judge_cells(totals, "latency_ms");
  Json layers = Json::array();
  for (std::size_t i = 0; i < first.layers.size(); ++i) {
    Json cells = Json::array();
    for (const ReportedNetwork* run : runs) {
      const LayerResult& layer = run->result.layers[i];
      cells.push_back({{"device", device_id(run->host)},
                       {"time_ms", layer.time_ms},
                       {"untuned_ms", layer.untuned_ms},
                       {"config", json_of(layer.config)}});
    }
    judge_cells(cells, "time_ms");
    const LayerResult& layer = first.layers[i];
    layers.push_back({{"name", layer.name},
                      {"operators", layer.operators},
                      {"count", layer.count},
                      {"problem", layer.problem},
                      {"case", json_of(layer.the_case)},
                      {"label", describe_values(layer.the_case)},
                      {"runs", std::move(cells)}});
  }
  return {{"model", first.name},          {"key", first.key},
          {"precision", first.precision}, {"batch", first.batch},
          {"input", first.input},         {"headline", network_headline(runs, labels)},
          {"runs", std::move(totals)},    {"layers", std::move(layers)}};
}

Json network_cell(const Json& cell, const char* time) {
  const Json& verdict = cell.at("verdict");
  return {{"time", page_number(cell.at(time))}, {"leads", verdict == "best" || verdict == "tie"}};
}

}  // namespace

void add_networks(const ReportInput& input, const Labels& labels,
                  std::vector<const ReportEntry*> devices, std::size_t most_bytes, Json& document) {
  const auto device_id = [&](const ReportEntry& host) {
    const std::size_t id =
        std::ranges::find(devices, host.device, &ReportEntry::device) - devices.begin();
    if (id == devices.size()) {
      devices.push_back(&host);
      document.at("devices").push_back(device_json(id, host, labels.at(host.device)));
    }
    return id;
  };
  const std::vector<NetworkRuns> networks = runs_by_network(input);
  std::size_t bytes = 0;
  for (const NetworkRuns& runs : networks) {
    if (bytes > most_bytes) {
      document.at("notes").push_back(fmt::format(
          "To stay small, this report shows {} of {}. Name a model, or write a .csv file.",
          document.at("networks").size(), count_of(networks.size(), "network")));
      return;
    }
    Json network = network_json(runs, labels, device_id);
    network["label"] = label_among(runs.front()->result, input.networks, &ReportedNetwork::result);
    bytes += to_text(network).size();
    for (const ReportedNetwork* run : runs) {
      document["date"] = std::max(page_text(document.at("date")), run->result.created_at);
    }
    document.at("networks").push_back(std::move(network));
  }
}

Json network_view(const Json& document, const Json& network) {
  Json view{
      {"model", network.at("model")},
      {"form", page_text(network.at("label")).substr(page_text(network.at("model")).size() + 1)},
      {"headline", network.at("headline")},
      {"has_rivals", network.at("runs").size() > 1},
      {"has_old", false},
      {"has_network_energy", false},
      {"runs", Json::array()},
      {"layers", Json::array()}};
  for (const Json& run : network.at("runs")) {
    Json shown = network_cell(run, "latency_ms");
    shown.update({{"device", page_device(document, run.at("device"))},
                  {"sum", page_number(run.at("layers_ms"))},
                  {"untuned", page_number(run.at("untuned_latency_ms"))},
                  {"energy", page_number(run.at("energy_mj"))},
                  {"power", page_number(run.at("power_w"))},
                  {"meter", page_text(run.at("meter"))},
                  {"old", page_number(run.at("old_latency_ms"))}});
    if (!run.at("old_latency_ms").is_null()) view["has_old"] = true;
    if (!run.at("energy_mj").is_null()) view["has_network_energy"] = true;
    view["runs"].push_back(std::move(shown));
  }
  for (const Json& layer : network.at("layers")) {
    Json cells = Json::array();
    for (const Json& run : layer.at("runs")) cells.push_back(network_cell(run, "time_ms"));
    view["layers"].push_back({{"name", layer.at("name")},
                              {"problem", layer.at("problem")},
                              {"case", layer.at("label")},
                              {"count", layer.at("count")},
                              {"cells", std::move(cells)}});
  }
  return view;
}

}  // namespace cltune::reporting
