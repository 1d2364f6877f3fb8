#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/records.hpp"
#include "tuner/support/json_fwd.hpp"

namespace cltune {

/// A distinct layer of a network, as it ran there. Times are of one of its layers, on average.
struct LayerResult {
  /// Those of the first of its layers, from the model.
  std::string name;
  std::string operators;
  std::size_t count = 1;
  std::string problem;
  Case the_case;
  NamedValues config;
  double time_ms = 0;
  double untuned_ms = 0;

  [[nodiscard]] double total_ms() const { return static_cast<double>(count) * time_ms; }
};

/// How far a sweep of a network had got.
struct Milestone {
  double elapsed_s = 0;
  /// The sum over the layers of their fastest trials, which run with cold caches.
  double estimate_ms = 0;
  std::size_t trials = 0;
};

/// The end of one sweep of one network on one target.
struct NetworkResult {
  /// Network::name and Network::key.
  std::string name;
  std::string key;
  std::string precision;
  std::size_t batch = 1;
  /// The shapes of its inputs: "1x3x224x224".
  std::string input;
  Target target;
  std::vector<LayerResult> layers;
  double latency_ms = 0;
  double untuned_latency_ms = 0;
  std::vector<Milestone> progress;
  std::string command;
  std::string created_at;
  /// Empty if it was swept here.
  std::string imported_from;
  /// Of one run of the tuned network; empty without a meter.
  std::optional<EnergySummary> energy;

  /// The sum of the layers' times, which leaves out the gaps between them.
  [[nodiscard]] double layers_ms() const;
  /// "resnet18.onnx fp32 1x3x224x224".
  [[nodiscard]] std::string label() const;
};

/// Whether the study is of one of the networks' layers, on that network's target.
[[nodiscard]] bool is_layer_of(const std::vector<NetworkResult>& networks, const Study& study);

void to_json(Json& json, const LayerResult& layer);
void from_json(const Json& json, LayerResult& layer);
void to_json(Json& json, const Milestone& milestone);
void from_json(const Json& json, Milestone& milestone);

/// As `--json` prints it.
[[nodiscard]] Json json_of(const NetworkResult& network);

}  // namespace cltune
