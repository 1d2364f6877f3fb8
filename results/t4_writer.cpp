#include <algorithm>
#include <cmath>

#include "results/dates.hpp"
#include "results/t4.hpp"
#include "results/t4_study.hpp"
#include "tuner/support/json.hpp"

namespace cltune {
namespace {

/// The name and the unit.
std::pair<std::string, std::string> t4_label(const Observation& item) {
  const std::string name = item.stage + "." + item.metric;
  if (name == "run.time_ms") return {"time", "ms"};
  if (name == "energy.energy_mj") return {"energy", "mJ"};
  if (name == "energy.power_w") return {"power", "W"};
  return {name, name.ends_with("_ms") ? "ms" : name.ends_with("_s") ? "s" : ""};
}

/// Adds what the winners' meters said of the trial's config, where the trial lacks it.
Trial with_energy(Trial trial, const std::vector<const Result*>& winners) {
  Outcome& outcome = trial.outcome;
  for (const Result* result : winners) {
    if (!result->energy || outcome.status != Status::ok) continue;
    const std::vector<EnergyPoint>& points = result->energy->points;
    const auto point = std::ranges::find(points, trial.config, &EnergyPoint::config);
    if (point == points.end()) continue;
    for (const auto& [metric, value] :
         {std::pair("energy_mj", point->energy_mj()), std::pair("power_w", point->power_w)}) {
      if (!outcome.find("energy", metric))
        outcome.observations.push_back({"energy", metric, value});
    }
  }
  return trial;
}

/// Readers look for each of them among the measurements, and most trials have only a time.
Json t4_objectives(const Outcome& outcome, Objective objective) {
  if (objective == Objective::time || !outcome.find("energy", "energy_mj"))
    return Json::array({"time"});
  return objective == Objective::energy ? Json::array({"energy"}) : Json::array({"energy", "time"});
}

Json t4_measurements(const Outcome& outcome) {
  Json measurements = Json::array();
  for (const Observation& item : outcome.observations) {
    if (!std::isfinite(item.value)) continue;
    const auto [name, unit] = t4_label(item);
    measurements.push_back(
        {{"name", name}, {"value", item.value}, {"unit", unit}, {"source", name_of(item.source)}});
  }
  // Readers look for the objective in every result, and expect a word in a failed one.
  if (outcome.status != Status::ok && !outcome.find("run", "time_ms")) {
    measurements.push_back({{"name", "time"}, {"value", name_of(outcome.status)}, {"unit", ""}});
  }
  return measurements;
}

Json t4_result(const Trial& trial, Objective objective) {
  const Outcome& outcome = trial.outcome;
  Json times{{"runtimes", Json::array()}};
  if (const auto time_ms = outcome.time_ms()) times["runtimes"].push_back(*time_ms);
  if (const auto build_s = outcome.find("build", "time_s"))
    times["compilation_time"] = *build_s * 1e3;
  Json result{{"configuration", json_of(trial.config)},
              {"times", times},
              {"invalidity", invalidity_of(outcome.status)},
              {"correctness", outcome.status == Status::ok ? 1 : 0},
              {"objectives", t4_objectives(outcome, objective)},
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
  const std::vector<const Result*> winners = record.winners();
  const Objective objective = record.result ? record.result->objective : Objective::time;
  for (const Trial& trial : record.trials) {
    text += &trial == record.trials.data() ? "\n" : ",\n";
    text += to_text(t4_result(with_energy(trial, winners), objective));
  }
  text += "\n]}\n";
  return text;
}

}  // namespace cltune
