#include "results/result_json.hpp"

#include <cmath>

#include "tuner/support/json.hpp"

namespace cltune {
namespace {

Json quotient_json(std::optional<double> above, std::optional<double> below, double scale = 1) {
  return above && below ? Json(scale * *above / *below) : Json();
}

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json shown_counts(const Counts& counts) {
  Json json{{"space", counts.space},
            {"pruned", counts.pruned()},
            {"tried", counts.tried},
            {"reused", counts.reused}};
  for (const Status status : kStoredStatuses) json[name_of(status)] = counts.of(status);
  if (counts.estimated) json["estimated"] = true;
  return json;
}

}  // namespace

Json energy_json(const std::optional<EnergySummary>& energy) {
  const EnergySummary& summary = energy ? *energy : EnergySummary();
  Json front = Json::array();
  for (const EnergyPoint& point : pareto_front(summary.points)) {
    front.push_back({{"config", json_of(point.config)},
                     {"time_ms", point.run_ms},
                     {"energy_mj", point.energy_mj()},
                     {"power_w", point.power_w}});
  }
  Json json{{"energy_mj", summary.winner.energy_mj()},
            {"energy_range_mj", {summary.low_mj, summary.high_mj}},
            {"power_w", summary.winner.power_w},
            {"idle_power_w", json_or_null(summary.idle_w)},
            {"energy_run_ms", summary.winner.run_ms},
            {"edp", summary.winner.cost(Objective::edp)},
            {"meter", summary.meter},
            {"meter_is_shared", summary.is_shared},
            {"front", std::move(front)}};
  if (energy) return json;
  for (Json& field : json) field = nullptr;
  return json;
}

std::optional<double> gflop_per_joule(const Result& result) {
  const std::optional<double> flops = result.study.work.flops;
  if (!flops || !result.energy || result.energy->winner.energy_mj() <= 0) return std::nullopt;
  return 1e-6 * *flops / result.energy->winner.energy_mj();
}

Json resources_json(const FpgaSummary& summary) {
  Json json;
  Json ranges = Json::object();
  for (const std::string name : {"logic", "registers", "ram_blocks", "dsps", "fmax_mhz"}) {
    const auto rounded = [&](const std::map<std::string, double>& figures) {
      const double value = figures.at(name);
      return name == "fmax_mhz" ? Json(std::round(100 * value) / 100) : Json(std::llround(value));
    };
    if (summary.figures.contains(name)) json[name] = rounded(summary.figures);
    if (summary.low.contains(name) && summary.high.contains(name)) {
      ranges[name] = {rounded(summary.low), rounded(summary.high)};
    }
  }
  json.update({{"source", summary.resource_source},
               {"fmax_source", summary.fmax_source},
               {"logic_unit", summary.logic_unit},
               {"shares", summary.shares},
               {"ranges", ranges},
               {"limited_by", summary.limited_by}});
  return json;
}

Json json_of(const Result& result) {
  const Study& study = result.study;
  const auto config_json = [](const std::optional<Trial>& trial) {
    return trial ? json_of(trial->config) : Json();
  };
  const auto billions_a_second = [&](std::optional<double> amount) {
    return study.is_foreign() ? Json() : quotient_json(amount, result.time_ms, 1e-6);
  };
  const bool is_verified = study.verified_by != Verification::none;
  Json json{
      {"problem", study.problem},
      {"device", study.target.name},
      {"device_type", study.target.type},
      {"platform", study.target.platform},
      {"driver", study.target.driver},
      {"case", json_of(study.the_case)},
      {"config", config_json(result.winner)},
      {"time_ms", json_or_null(result.time_ms)},
      {"time_ci_ms",
       result.time_low_ms ? Json::array({*result.time_low_ms, *result.time_high_ms}) : Json()},
      {"baseline_ms", json_or_null(result.baseline_ms)},
      {"source", result.time_ms ? Json(name_of(result.source)) : Json()},
      {"counts", shown_counts(result.counts)},
      {"pruned_by", result.counts.pruned_by_reason},
      {"baseline_config", config_json(result.baseline)},
      {"arithmetic", study.is_foreign() ? Json() : Json(name_of(study.work.arithmetic))},
      {"transfer_ms", json_or_null(result.transfer_ms)},
      {"gb_per_s", billions_a_second(study.work.bytes)},
      {"gflop_per_s", billions_a_second(study.work.flops)},
      {"share_of_limit", quotient_json(result.limit_ms, result.time_ms)},
      {"baseline_source", result.baseline_ms ? Json(name_of(result.baseline_source)) : Json()},
      {"verified", is_verified},
      {"verified_by", is_verified ? Json(name_of(study.verified_by)) : Json()},
      {"error",
       result.winner ? json_or_null(result.winner->outcome.find("check", "error")) : Json()},
      {"imported_from", text_or_null(study.imported_from)},
      {"objective", name_of(result.objective)},
      {"gflop_per_s_per_w", json_or_null(gflop_per_joule(result))}};
  json.update(energy_json(result.energy));
  if (study.target.type == "fpga") json.update({{"resources", nullptr}, {"fpga", nullptr}});
  if (const std::optional<FpgaSummary>& fpga = result.fpga) {
    json["resources"] = resources_json(*fpga);
    json["fpga"] = {{"level", fpga->level},
                    {"verified_on", text_or_null(fpga->verified_on)},
                    {"bitstream", text_or_null(fpga->bitstream)},
                    {"designs", fpga->designs}};
  }
  return json;
}

}  // namespace cltune
