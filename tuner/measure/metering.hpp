#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tuner/energy/power.hpp"

namespace cltune {

/// Asks a job to run its candidates under a meter, in turns.
struct Metering {
  MeterChoice choice;
  Effort effort = Effort::glance;
  /// 0 leaves the meter alone.
  std::size_t rounds = 0;
  bool measures_idle = false;
};

struct MeterReadings {
  /// For each candidate, its load in each round.
  std::vector<std::vector<Load>> loads;
  std::optional<double> idle_w;
  /// Why the meter gave nothing.
  std::string fault;
};

void to_json(Json& json, const Metering& metering);
void from_json(const Json& json, Metering& metering);
void to_json(Json& json, const MeterReadings& readings);
void from_json(const Json& json, MeterReadings& readings);

}  // namespace cltune
