#include "tuner/sweep/energy_gauge.hpp"

#include <algorithm>

#include "tuner/measure/device_host.hpp"
#include "tuner/measure/statistics.hpp"
#include "tuner/support/hash.hpp"

namespace cltune {

EnergyGauge::EnergyGauge(const Device& device, const SweepOptions& options)
    : device_name_(device.target.name), choice_(options.meter), objective_(options.objective) {
  const MeterFacts facts = meter_facts_of(device, choice_);
  why_not_ = facts.why_not;
  if (!has_meter()) return;
  name_ = facts.name;
  is_shared_ = facts.is_shared;
  stage_ = "meter " + fingerprint(name_ + choice_.command).substr(0, 12);
}

std::optional<std::string> EnergyGauge::refusal() const {
  const bool names_a_kind = choice_.kind != "auto" && choice_.kind != "none";
  if (has_meter() || (objective_ == Objective::time && !names_a_kind)) return std::nullopt;
  return fmt::format(
      "{} needs an energy meter for {}, and has none\n{}",
      names_a_kind ? "--meter " + choice_.kind : "--objective " + name_of(objective_), device_name_,
      why_not_);
}

bool EnergyGauge::has_measured(const Result& result) const {
  if (!result.energy || result.energy->meter != name_) return false;
  // Every command has the same name, so the figure itself must be one of this meter's.
  return std::ranges::any_of(result.winner.value().outcome.observations, [&](const auto& seen) {
    return seen.stage == stage_ && seen.metric == "power_w" &&
           seen.value == result.energy->winner.power_w;
  });
}

Metering EnergyGauge::request(Effort effort, std::size_t rounds) const {
  return {choice_, effort, has_meter() ? rounds : 0, !idle_w_};
}

Metering EnergyGauge::request_for_winner(const Pacer& pacer) const {
  constexpr double kLeastUnhurriedSeconds = 20;
  constexpr double kLeastSecondsForTwoRounds = 5;
  const double share_s = pacer.case_share_s().value_or(HUGE_VAL);
  return request(share_s < kLeastUnhurriedSeconds ? Effort::glance : Effort::careful,
                 share_s < kLeastSecondsForTwoRounds ? 1 : 2);
}

std::vector<std::vector<Observation>> EnergyGauge::observe(const MeterReadings& readings,
                                                           Pacer& pacer) {
  if (!readings.fault.empty()) {
    why_not_ = readings.fault;
    if (objective_ != Objective::time) {
      throw DeviceFailure("the meter of {} failed; what it had measured is stored\n{}",
                          device_name_, why_not_);
    }
    pacer.note(fmt::format("the meter of {} failed, so energy is not measured\n{}", device_name_,
                           why_not_));
  }
  if (readings.idle_w) idle_w_ = readings.idle_w;
  std::vector<std::vector<Observation>> observed;
  for (const std::vector<Load>& loads : readings.loads) {
    std::vector<double> energies_mj;
    std::vector<double> runs_ms;
    for (const Load& load : loads) {
      energies_mj.push_back(load.energy_mj());
      runs_ms.push_back(load.run_ms);
    }
    observed.push_back({{stage_, "power_w", median(energies_mj) / median(runs_ms)},
                        {stage_, "run_ms", median(runs_ms)},
                        {stage_, "low_mj", std::ranges::min(energies_mj)},
                        {stage_, "high_mj", std::ranges::max(energies_mj)},
                        {"energy", "energy_mj", median(energies_mj)}});
    if (idle_w_) observed.back().push_back({stage_, "idle_w", *idle_w_});
  }
  return observed;
}

bool EnergyGauge::measure(const std::vector<Config>& configs, const Metering& metering,
                          JobEvaluator& evaluator, Notebook& notebook, Pacer& pacer) {
  JobResult done = evaluator.meter(configs, metering, [&] { pacer.tick("measuring energy"); });
  if (done.outcome.status == Status::machine_fault) throw DeviceFailure(done.outcome.message);
  if (done.outcome.status != Status::ok) {
    notebook.record(configs[done.culprit], std::move(done.outcome));
    return false;
  }
  const std::vector<std::vector<Observation>> observed = observe(done.readings, pacer);
  for (std::size_t i = 0; i < observed.size(); ++i) notebook.observe(configs[i], observed[i]);
  return true;
}

std::optional<EnergyPoint> EnergyGauge::point_of(const Trial& trial) const {
  const std::optional<double> power_w = trial.outcome.find(stage_, "power_w");
  const std::optional<double> run_ms = trial.outcome.find(stage_, "run_ms");
  if (!power_w || !run_ms || trial.outcome.status != Status::ok) return std::nullopt;
  return EnergyPoint{trial.config, *power_w, *run_ms};
}

std::optional<double> EnergyGauge::idle_w_of(const Trial& trial) const {
  return trial.outcome.find(stage_, "idle_w");
}

std::optional<EnergySummary> EnergyGauge::summarise(const Trial& winner,
                                                    const std::map<Config, Trial>& trials) const {
  const std::optional<EnergyPoint> point = point_of(winner);
  if (!point) return std::nullopt;
  EnergySummary summary{name_,
                        is_shared_,
                        idle_w_of(winner),
                        *point,
                        winner.outcome.find(stage_, "low_mj").value_or(point->energy_mj()),
                        winner.outcome.find(stage_, "high_mj").value_or(point->energy_mj())};
  for (const auto& [config, trial] : trials) {
    if (const auto other = point_of(trial)) summary.points.push_back(*other);
  }
  return summary;
}

}  // namespace cltune
