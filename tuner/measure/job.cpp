#include "tuner/measure/job.hpp"

#include "tuner/support/json.hpp"

namespace cltune {

CLTUNE_JSON_FIELDS(Allowance, allowance, usual_s, longest_s)
CLTUNE_JSON_FIELDS(Job, job, id, kind, candidates, allowance, path, caches_programs, metering)

void to_json(Json& json, const JobResult& result) {
  json = {
      {"id", result.id},           {"outcome", result.outcome}, {"samples_ms", result.samples_ms},
      {"culprit", result.culprit}, {"configs", Json::array()},  {"readings", result.readings}};
  for (const NamedValues& config : result.configs) json["configs"].push_back(json_of(config));
}

void from_json(const Json& json, JobResult& result) {
  result = {.id = json.at("id"),
            .outcome = json.at("outcome"),
            .samples_ms = json.at("samples_ms"),
            .culprit = json.at("culprit"),
            .readings = json.at("readings")};
  for (const Json& config : json.at("configs")) result.configs.push_back(named_values_from(config));
}

}  // namespace cltune
