#include "tuner/energy/meter_choice.hpp"

#include <algorithm>

#include "tuner/support/error.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune {

CLTUNE_JSON_FIELDS(MeterChoice, choice, kind, command)

void check_meter_choice(const MeterChoice& choice) {
  const std::vector<std::string> kinds{"auto", "none", "nvml", "rapl", "hwmon", "battery"};
  if (std::ranges::count(kinds, choice.kind) > 0) return;
  throw InputError("the meter is one of {}; it was given \"{}\"", join(kinds), choice.kind);
}

}  // namespace cltune
