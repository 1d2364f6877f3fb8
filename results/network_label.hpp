#pragma once

#include <algorithm>
#include <functional>
#include <string>

#include "results/network_result.hpp"

namespace cltune {

/// The network's label, with the start of its key if another of `all` has that label and other
/// layers.
template <typename Range, typename Projection = std::identity>
[[nodiscard]] std::string label_among(const NetworkResult& network, const Range& all,
                                      Projection result_of = {}) {
  std::string label = network.label();
  const auto is_namesake = [&](const NetworkResult& other) {
    return other.key != network.key && other.label() == label;
  };
  if (std::ranges::none_of(all, is_namesake, result_of)) return label;
  return label + " (layers " + network.key.substr(0, 6) + ")";
}

}  // namespace cltune
