#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "results/store.hpp"

namespace cltune {

enum class ConfigSource : std::uint8_t {
  /// Tuned on this device for this very case.
  tuned,
  /// Tuned on this device for another case.
  nearest,
  shipped,
  /// One of the problem's starts.
  start,
  baseline,
};

[[nodiscard]] std::string name_of(ConfigSource source);

/// The config that a layer runs.
struct LayerChoice {
  NamedValues config;
  ConfigSource source = ConfigSource::start;
  /// The case that it was tuned for, unless it is a start or the baseline.
  std::optional<Case> tuned_for;
  /// The layer's arithmetic, whatever the config.
  std::optional<double> flops;
  /// Whether the problem has any other config to try.
  bool is_tunable = true;
};

/// How many of the layers a sweep could tune, and has not.
[[nodiscard]] std::size_t untuned_layer_count(const std::vector<LayerChoice>& choices);

}  // namespace cltune
