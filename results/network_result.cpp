#include "results/network_result.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "results/result_json.hpp"
#include "tuner/support/json.hpp"

namespace cltune {

double NetworkResult::layers_ms() const {
  double sum_ms = 0;
  for (const LayerResult& layer : layers) sum_ms += layer.total_ms();
  return sum_ms;
}

std::string NetworkResult::label() const {
  return fmt::format("{} {} {}", name, precision, input);
}

bool is_layer_of(const std::vector<NetworkResult>& networks, const Study& study) {
  const auto is_its_case = [&](const LayerResult& layer) {
    return layer.problem == study.problem && layer.the_case == study.the_case;
  };
  return std::ranges::any_of(networks, [&](const NetworkResult& network) {
    return std::ranges::any_of(network.layers, is_its_case) &&
           network.target.key() == study.target.key();
  });
}

void to_json(Json& json, const LayerResult& layer) {
  json = {{"name", layer.name},
          {"operators", layer.operators},
          {"count", layer.count},
          {"problem", layer.problem},
          {"case", json_of(layer.the_case)},
          {"config", json_of(layer.config)},
          {"time_ms", layer.time_ms},
          {"untuned_ms", layer.untuned_ms}};
}

void from_json(const Json& json, LayerResult& layer) {
  layer = {json.at("name"),
           json.at("operators"),
           json.at("count"),
           json.at("problem"),
           named_values_from(json.at("case")),
           named_values_from(json.at("config")),
           json.at("time_ms"),
           json.at("untuned_ms")};
}

CLTUNE_JSON_FIELDS(Milestone, milestone, elapsed_s, estimate_ms, trials)

Json json_of(const NetworkResult& network) {
  const double layers_ms = network.layers_ms();
  Json layers = Json::array();
  for (const LayerResult& layer : network.layers) {
    layers.push_back(layer);
    layers.back()["share"] = layers_ms > 0 ? Json(layer.total_ms() / layers_ms) : Json();
  }
  Json json{
      {"model", network.name},
      {"key", network.key},
      {"precision", network.precision},
      {"batch", network.batch},
      {"input", network.input},
      {"device", network.target.name},
      {"device_type", network.target.type},
      {"platform", network.target.platform},
      {"driver", network.target.driver},
      {"latency_ms", network.latency_ms},
      {"untuned_latency_ms", network.untuned_latency_ms},
      {"layers_ms", layers_ms},
      {"layers", layers},
      {"progress", network.progress},
      {"created_at", network.created_at},
      {"imported_from", network.imported_from.empty() ? Json() : Json(network.imported_from)}};
  json.update(energy_json(network.energy));
  json.erase("front");
  return json;
}

}  // namespace cltune
