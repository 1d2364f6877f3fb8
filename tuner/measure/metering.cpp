#include "tuner/measure/metering.hpp"

#include "tuner/support/json.hpp"

namespace cltune {

CLTUNE_JSON_FIELDS(Load, load, power_w, run_ms)
CLTUNE_JSON_FIELDS(Metering, metering, choice, effort, rounds, measures_idle)

void to_json(Json& json, const MeterReadings& readings) {
  json = {{"loads", readings.loads}, {"fault", readings.fault}};
  if (readings.idle_w) json["idle_w"] = *readings.idle_w;
}

void from_json(const Json& json, MeterReadings& readings) {
  readings = {.loads = json.at("loads"), .fault = json.at("fault")};
  if (json.contains("idle_w")) readings.idle_w = json.at("idle_w").get<double>();
}

}  // namespace cltune
