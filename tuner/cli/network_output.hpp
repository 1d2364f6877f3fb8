#pragma once

#include <vector>

#include "results/network_result.hpp"
#include "results/store.hpp"
#include "tuner/device/device.hpp"
#include "tuner/onnx/network.hpp"

namespace cltune::cli {

/// A table of each network's layers; in JSON, also the layers' own results.
void print_networks(const std::vector<NetworkResult>& networks, const std::vector<Result>& results,
                    bool as_json);

/// The distinct layers with their spaces, on each device that can take them.
void print_network_spaces(const Network& network, const std::vector<Device>& devices,
                          const Store& store, bool as_json);

}  // namespace cltune::cli
