#pragma once

#include <string_view>

namespace cltune {

/// A line from a user's meter, in watts or joules.
struct MeterLine {
  double value = 0;
  bool is_energy = false;
};

/// Reads "12.5", "830 mW" or "0.2Wh". Throws MeterError, whose message is to follow "the command".
[[nodiscard]] MeterLine parse_meter_line(std::string_view line);

}  // namespace cltune
