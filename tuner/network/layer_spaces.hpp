#pragma once

#include <map>
#include <string>
#include <vector>

#include "tuner/network/distinct_layers.hpp"
#include "tuner/space/space.hpp"

namespace cltune {

/// A network's distinct layers as spaces on one target. The network must outlive it.
class LayerSpaces {
 public:
  struct Entry {
    /// The first of its layers.
    const Layer& layer;
    std::vector<std::size_t> places;
    Space space;
    /// The entries whose configs say something about this one's, the most alike first.
    std::vector<std::size_t> kin;
  };

  LayerSpaces(const Network& network, const Target& target);
  LayerSpaces(const LayerSpaces&) = delete;
  LayerSpaces& operator=(const LayerSpaces&) = delete;

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }

  /// Why the target cannot take one of the layers, with `copies` of each buffer; empty if it can.
  [[nodiscard]] std::optional<std::string> refusal(std::size_t copies) const;

 private:
  std::map<std::string, Problem> problems_;
  std::vector<Entry> entries_;
};

}  // namespace cltune
