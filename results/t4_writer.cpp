#include <cmath>

#include "results/dates.hpp"
#include "results/t4.hpp"
#include "results/t4_study.hpp"
#include "tuner/support/json.hpp"

namespace cltune {
namespace {

Json t4_measurements(const Outcome& outcome) {
  Json measurements = Json::array();
  for (const Observation& item : outcome.observations) {
    if (!std::isfinite(item.value)) continue;
    const bool is_time = item.stage == "run" && item.metric == "time_ms";
    measurements.push_back({{"name", is_time ? "time" : item.stage + "." + item.metric},
                            {"value", item.value},
                            {"unit", item.metric.ends_with("_ms")  ? "ms"
                                     : item.metric.ends_with("_s") ? "s"
                                                                   : ""},
                            {"source", name_of(item.source)}});
  }
  // Readers look for the objective in every result, and expect a word in a failed one.
  if (outcome.status != Status::ok && !outcome.find("run", "time_ms")) {
    measurements.push_back({{"name", "time"}, {"value", name_of(outcome.status)}, {"unit", ""}});
  }
  return measurements;
}

Json t4_result(const Trial& trial) {
  const Outcome& outcome = trial.outcome;
  Json times{{"runtimes", Json::array()}};
  if (const auto time_ms = outcome.time_ms()) times["runtimes"].push_back(*time_ms);
  if (const auto build_s = outcome.find("build", "time_s"))
    times["compilation_time"] = *build_s * 1e3;
  Json result{{"configuration", json_of(trial.config)},
              {"times", times},
              {"invalidity", invalidity_of(outcome.status)},
              {"correctness", outcome.status == Status::ok ? 1 : 0},
              {"objectives", Json::array({"time"})},
              {"measurements", t4_measurements(outcome)},
              {"cltune",
               {{"plan", trial.plan_key},
                {"status", name_of(outcome.status)},
                {"message", outcome.message}}}};
  if (trial.created_at != kUnknownDate) result["timestamp"] = trial.created_at;
  return result;
}

}  // namespace

std::string write_t4(const StudyRecord& record) {
  const Json metadata{{"timeunit", "milliseconds"}, {"cltune", describe_study(record)}};
  std::string text = "{\"schema_version\": \"1.0.0\",\n\"metadata\": " + to_text(metadata, 1) +
                     ",\n\"results\": [";
  for (const Trial& trial : record.trials) {
    text += &trial == record.trials.data() ? "\n" : ",\n";
    text += to_text(t4_result(trial));
  }
  text += "\n]}\n";
  return text;
}

}  // namespace cltune
