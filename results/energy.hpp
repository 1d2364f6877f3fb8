#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tuner/space/named_values.hpp"
#include "tuner/support/json_fwd.hpp"

namespace cltune {

/// What a winner has the least of. `edp` is the product of energy and time.
enum class Objective : std::uint8_t { time, energy, edp };

inline constexpr std::array kObjectives{Objective::time, Objective::energy, Objective::edp};

[[nodiscard]] std::string name_of(Objective objective);
/// Throws InputError for an unknown name.
[[nodiscard]] Objective parse_objective(std::string_view name);

/// A config under a meter. Its runs follow each other at once, so caches are warm, and the gaps
/// between launches count.
struct EnergyPoint {
  NamedValues config;
  double power_w = 0;
  double run_ms = 0;

  [[nodiscard]] double energy_mj() const { return power_w * run_ms; }
  [[nodiscard]] double cost(Objective objective) const;
};

/// What a meter said of a winner. Idle power is included in every figure, and also given apart.
struct EnergySummary {
  std::string meter;
  /// Whether the meter sees more than the device.
  bool is_shared = false;
  std::optional<double> idle_w;
  EnergyPoint winner;
  /// The range of the winner's repeated measurements.
  double low_mj = 0;
  double high_mj = 0;
  /// Every config of the case that this meter has measured, the winner included.
  std::vector<EnergyPoint> points;
};

void to_json(Json& json, const EnergyPoint& point);
void from_json(const Json& json, EnergyPoint& point);
void to_json(Json& json, const EnergySummary& summary);
void from_json(const Json& json, EnergySummary& summary);

/// The points that no other beats in both time and energy, the fastest first.
[[nodiscard]] std::vector<EnergyPoint> pareto_front(std::vector<EnergyPoint> points);

}  // namespace cltune
