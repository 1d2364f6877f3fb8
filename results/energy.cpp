#include "results/energy.hpp"

#include <algorithm>

#include "tuner/support/error.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune {

std::string name_of(Objective objective) {
  return objective == Objective::time ? "time" : objective == Objective::energy ? "energy" : "edp";
}

Objective parse_objective(std::string_view name) {
  for (const Objective objective : kObjectives) {
    if (name_of(objective) == to_lower(name)) return objective;
  }
  throw InputError("the objective is time, energy or edp; it was given \"{}\"", name);
}

double EnergyPoint::cost(Objective objective) const {
  if (objective == Objective::time) return run_ms;
  return objective == Objective::energy ? energy_mj() : energy_mj() * run_ms;
}

void to_json(Json& json, const EnergyPoint& point) {
  json = {{"config", json_of(point.config)}, {"power_w", point.power_w}, {"run_ms", point.run_ms}};
}

void from_json(const Json& json, EnergyPoint& point) {
  point = {named_values_from(json.at("config")), json.at("power_w"), json.at("run_ms")};
  if (point.power_w < 0 || point.run_ms <= 0)
    throw InputError("power_w cannot be below 0, and run_ms must be above 0");
}

void to_json(Json& json, const EnergySummary& summary) {
  json = {{"meter", summary.meter},
          {"is_shared", summary.is_shared},
          {"idle_w", json_or_null(summary.idle_w)},
          {"winner", summary.winner},
          {"low_mj", summary.low_mj},
          {"high_mj", summary.high_mj},
          {"points", summary.points}};
}

void from_json(const Json& json, EnergySummary& summary) {
  const Json& idle_w = json.at("idle_w");
  summary = {json.at("meter"),
             json.at("is_shared"),
             idle_w.is_null() ? std::nullopt : std::optional(idle_w.get<double>()),
             json.at("winner"),
             json.at("low_mj"),
             json.at("high_mj"),
             json.at("points")};
}

std::vector<EnergyPoint> pareto_front(std::vector<EnergyPoint> points) {
  std::ranges::stable_sort(points, {}, [](const EnergyPoint& point) {
    return std::pair(point.run_ms, point.energy_mj());
  });
  std::vector<EnergyPoint> front;
  for (EnergyPoint& point : points) {
    if (front.empty() || point.energy_mj() < front.back().energy_mj())
      front.push_back(std::move(point));
  }
  return front;
}

}  // namespace cltune
