#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "tuner/onnx/network.hpp"
#include "tuner/support/descriptor.hpp"

namespace cltune {

/// A network for a worker, in a file in memory. The tuner loads no driver itself, since a process
/// keeps to one, and a sweep may span several.
class PackedNetwork {
 public:
  /// `database` is where the worker finds the winners. Throws Error if memory is short.
  PackedNetwork(const Network& network, const std::filesystem::path& database);

  /// For unpack_network(), while this object lives.
  [[nodiscard]] std::string path() const;

 private:
  Descriptor file_;
};

struct UnpackedNetwork {
  Network network;
  std::filesystem::path database;
};

[[nodiscard]] UnpackedNetwork unpack_network(const std::string& path);

/// The samples that a worker answers with: times of whole runs, and each layer's median.
enum NetworkSeries : std::uint8_t {
  untuned_runs,
  tuned_runs,
  untuned_layers,
  tuned_layers,
};

}  // namespace cltune
