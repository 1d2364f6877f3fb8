#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tuner/network/classes.hpp"
#include "tuner/network/layer_choice.hpp"

namespace cltune::cli {

/// What `infer` has to tell.
struct InferReport {
  const Network& network;
  const Target& target;
  std::vector<LayerChoice> choices;
  std::size_t device_bytes = 0;
  /// By output; empty for one that is not written.
  std::vector<std::string> output_paths;
  /// For each item of the batch.
  std::vector<std::vector<RankedClass>> top;
  /// The photos' files, if there is one for each of those items.
  std::vector<std::string> item_names;
  std::vector<std::string> labels;
  /// Rising. Empty if nothing was timed.
  std::vector<double> runs_ms;
  std::optional<double> transfer_ms;
  bool shows_layers = false;
  /// Empty if they were not timed.
  std::vector<double> layers_ms;
};

void print_inference(const InferReport& report);
[[nodiscard]] Json json_of_inference(const InferReport& report);

}  // namespace cltune::cli
