#pragma once

#include <vector>

#include "tuner/onnx/network.hpp"

namespace cltune {

/// Layers of the same problem and case, which are tuned and built once.
struct DistinctLayer {
  /// Places in Network::layers, rising.
  std::vector<std::size_t> places;
};

/// In the order of their first layers.
[[nodiscard]] std::vector<DistinctLayer> distinct_layers(const Network& network);

}  // namespace cltune
