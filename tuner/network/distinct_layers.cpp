#include "tuner/network/distinct_layers.hpp"

#include <algorithm>

namespace cltune {

std::vector<DistinctLayer> distinct_layers(const Network& network) {
  std::vector<DistinctLayer> distinct;
  for (std::size_t place = 0; place < network.layers.size(); ++place) {
    const Layer& layer = network.layers[place];
    const auto same = std::ranges::find_if(distinct, [&](const DistinctLayer& earlier) {
      const Layer& other = network.layers[earlier.places.front()];
      return other.problem == layer.problem && other.the_case == layer.the_case;
    });
    (same != distinct.end() ? *same : distinct.emplace_back()).places.push_back(place);
  }
  return distinct;
}

}  // namespace cltune
