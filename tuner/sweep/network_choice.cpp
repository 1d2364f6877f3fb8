#include "tuner/sweep/network_choice.hpp"

#include <algorithm>
#include <set>

#include "tuner/sweep/device_selection.hpp"

namespace cltune {
namespace {

/// Any other setting asks for cases or configs, which a whole network is not.
bool network_has(const NetworkResult& network, const Setting& setting) {
  return std::ranges::any_of(setting.values, [&](const std::string& text) {
    if (setting.name == "batch") return text == std::to_string(network.batch);
    return setting.name == "precision" && match_value({Value(network.precision)}, text) != nullptr;
  });
}

}  // namespace

bool NetworkChoice::is_wanted(const NetworkResult& network) const {
  const WinnerQuery& query = options_.query;
  const auto is_device = [&](const auto& word) { return names_target(word, network.target); };
  const auto has = [&](const Setting& setting) { return network_has(network, setting); };
  return !network.target.emulated && network.latency_ms > 0 &&
         std::ranges::any_of(query.devices, is_device) &&
         std::ranges::all_of(query.settings, has) &&
         (options_.model.empty() ? query.problem.empty() : options_.is_of_model(network));
}

void NetworkChoice::add(const Store& store, bool is_old) {
  for (NetworkResult& network : store.networks()) {
    if (!is_wanted(network)) continue;
    const Place place{network.key, device_of(network.target)};
    if (is_old) {
      old_latencies_ms_.try_emplace(place, network.latency_ms);
      continue;
    }
    const auto held = now_.find(place);
    if (held != now_.end() && held->second.result.created_at >= network.created_at) continue;
    ReportEntry host{{.study = {.target = network.target, .imported_from = network.imported_from}},
                     &store,
                     place.second};
    now_[place] = {std::move(network), std::move(host)};
  }
}

std::vector<ReportedNetwork> NetworkChoice::take() const {
  std::vector<ReportedNetwork> networks;
  networks.reserve(now_.size());
  for (const auto& [place, network] : now_) {
    networks.push_back(network);
    if (const auto old = old_latencies_ms_.find(place); old != old_latencies_ms_.end()) {
      networks.back().old_latency_ms = old->second;
    }
  }
  return networks;
}

std::vector<Result> NetworkChoice::without_layers(std::vector<Result> results) const {
  if (now_.empty()) return results;
  std::set<std::string> layers;
  for (const auto& [place, network] : now_) {
    for (const LayerResult& layer : network.result.layers) {
      layers.insert(layer.problem + " " + describe(layer.the_case));
    }
  }
  std::erase_if(results, [&](const Result& result) {
    return layers.contains(result.study.problem + " " + describe(result.study.the_case));
  });
  return results;
}

}  // namespace cltune
