#pragma once

#include <optional>
#include <vector>

#include "tuner/onnx/network.hpp"
#include "tuner/space/plan.hpp"
#include "tuner/space/target.hpp"

namespace cltune {

/// Which device buffer, or block, holds each of a network's tensors and its layers' scratch.
///
/// Ports, constants and what setup launches fill have blocks of their own. The rest share blocks
/// with whatever is not alive at the same time. Weights that only setup launches read pass through
/// staging blocks, which are not needed afterwards.
struct MemoryLayout {
  struct Block {
    std::size_t bytes = 0;
    bool is_staging = false;
  };
  std::vector<Block> blocks;
  /// By tensor. Empty for one that is staged or unused.
  std::vector<std::optional<std::size_t>> of_tensors;
  /// By layer, then by its plan's buffer.
  std::vector<std::vector<std::size_t>> of_layers;

  [[nodiscard]] std::size_t bytes(bool with_staging) const;
};

/// `plans` has one for each layer. Throws Error if a plan's buffer does not match its tensor.
[[nodiscard]] MemoryLayout lay_out_memory(const Network& network,
                                          const std::vector<const Plan*>& plans);

/// Throws InputError if the target cannot hold the blocks.
void check_memory(const Network& network, const MemoryLayout& layout, const Target& target);

}  // namespace cltune
