#pragma once

#include <string>

#include "tuner/support/json_fwd.hpp"

namespace cltune {

/// Which meter the user wants.
struct MeterChoice {
  /// "auto", "none", or one kind: "nvml", "rapl", "hwmon" or "battery".
  std::string kind = "auto";
  /// A shell command that reads a meter of the user's. It takes the place of any other.
  std::string command;
};

void to_json(Json& json, const MeterChoice& choice);
void from_json(const Json& json, MeterChoice& choice);

/// Throws InputError for an unknown kind.
void check_meter_choice(const MeterChoice& choice);

}  // namespace cltune
