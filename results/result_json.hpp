#pragma once

#include "results/records.hpp"

namespace cltune {

/// A result as `best --json` and results files show it.
[[nodiscard]] Json json_of(const Result& result);

/// The fields on energy, of a result or a network; all null without a meter.
[[nodiscard]] Json energy_json(const std::optional<EnergySummary>& energy);

/// GFLOP/s per watt under the meter; empty without one, or if the work is unknown.
[[nodiscard]] std::optional<double> gflop_per_joule(const Result& result);

/// Its field "resources".
[[nodiscard]] Json resources_json(const FpgaSummary& summary);

}  // namespace cltune
