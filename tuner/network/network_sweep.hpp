#pragma once

#include <vector>

#include "results/network_result.hpp"
#include "tuner/onnx/network.hpp"
#include "tuner/sweep/sweep.hpp"

namespace cltune {

struct NetworkSweepReport {
  /// A result for each distinct layer on each device, the failures, and whether it was stopped.
  SweepReport layers;
  /// One for each device on which the whole network ran in the end.
  std::vector<NetworkResult> networks;
};

/// Tunes each distinct layer of the network on each device, spending the budget where the network's
/// time goes, then runs the whole network, and stores all that.
///
/// The options' budget of trials is for each distinct layer. Throws InputError, before anything
/// runs, for settings, a share budget, an audit, an FPGA, or a network that no device can take.
[[nodiscard]] NetworkSweepReport sweep_network(const Network& network,
                                               const std::vector<Device>& devices,
                                               const SweepOptions& options, Store& store,
                                               SweepObserver& observer);

}  // namespace cltune
