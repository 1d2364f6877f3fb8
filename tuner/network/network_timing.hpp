#pragma once

#include "results/network_result.hpp"
#include "tuner/onnx/network.hpp"
#include "tuner/sweep/energy_gauge.hpp"

namespace cltune {

/// About how long time_network() runs the network for, once it is built.
inline constexpr double kNetworkTimingSeconds = 1.5;

/// Runs the whole network in a worker, as it is untuned and with the store's winners. Throws
/// DeviceFailure if it cannot, and Interrupted.
[[nodiscard]] NetworkResult time_network(const Network& network, const Device& device,
                                         const Store& store, EnergyGauge& gauge, Pacer& pacer);

}  // namespace cltune
