#include "reports/report_energy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "reports/report_words.hpp"
#include "results/result_json.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune::reporting {
namespace {

/// Without a summary, a trial may still have a figure, as from a T4 file.
std::optional<Score> energy_score_of(const Result& result) {
  if (result.energy && result.energy->winner.energy_mj() > 0) {
    // A few repeats in a row show less than a meter's scatter.
    constexpr double kLeastDoubt = 1.02;
    const double energy_mj = result.energy->winner.energy_mj();
    return Score{nullptr, energy_mj, std::min(result.energy->low_mj, energy_mj / kLeastDoubt),
                 std::max(result.energy->high_mj, energy_mj * kLeastDoubt)};
  }
  std::optional<Score> latest;
  for (const Observation& item : result.winner.value().outcome.observations) {
    if (item.metric == "energy_mj" && item.value > 0)
      latest = {nullptr, item.value, item.value, item.value, item.source};
  }
  return latest;
}

const Result& most_frugal_of(const ReportEntry& entry) {
  return entry.energy_winner ? *entry.energy_winner : entry.result;
}

/// The front, and the most frugal of the others.
Json energy_points_json(const ReportEntry& entry) {
  constexpr std::size_t kMostOthers = 30;
  Json list = Json::array();
  const std::optional<EnergySummary>& energy = most_frugal_of(entry).energy;
  if (!energy || energy->points.size() < 2) return list;
  std::vector<EnergyPoint> points = energy->points;
  std::ranges::stable_sort(points, {}, &EnergyPoint::energy_mj);
  const std::vector<EnergyPoint> front = pareto_front(points);
  const NamedValues& fastest = entry.result.winner.value().config;
  std::size_t others = 0;
  for (EnergyPoint& point : points) {
    const bool is_on_front = std::ranges::count(front, point.config, &EnergyPoint::config) > 0;
    if (!is_on_front && ++others > kMostOthers) continue;
    std::erase_if(point.config,
                  [&](const NamedValue& value) { return std::ranges::count(fastest, value) > 0; });
    list.push_back({{"time_ms", point.run_ms},
                    {"energy_mj", point.energy_mj()},
                    {"power_w", point.power_w},
                    {"on_front", is_on_front},
                    {"differs_in", describe(point.config)}});
  }
  return list;
}

std::string coverage_of(const EnergySummary& energy) {
  if (energy.meter == "command") return "whatever the user's meter is wired to";
  if (energy.meter.starts_with("battery")) return "the whole machine";
  if (energy.meter.starts_with("NVML")) return "the card";
  if (energy.meter.starts_with("RAPL package")) return "the CPU package";
  return energy.is_shared ? "more than the device" : "the device";
}

std::string listed_set(const std::set<std::string>& names) {
  return listed({names.begin(), names.end()});
}

}  // namespace

std::optional<Score> energy_score(const ReportEntry& entry) {
  return energy_score_of(most_frugal_of(entry));
}

std::string describe_energy_winners(const std::vector<const Contender*>& contenders) {
  std::set<std::string> frugal;
  std::set<std::string> fastest;
  for (const Contender* contender : contenders) {
    if (energy_score(*contender->entry))
      (contender->entry->energy_winner ? frugal : fastest).insert(contender->label);
  }
  std::vector<std::string> parts;
  if (!frugal.empty()) parts.push_back("of the energy winner on " + listed_set(frugal));
  if (!fastest.empty()) {
    const bool is_mixed = std::ranges::any_of(
        fastest, [&](const std::string& label) { return frugal.contains(label); });
    parts.push_back(fmt::format("of the fastest config on {}{}", listed_set(fastest),
                                is_mixed ? " where there is no energy winner" : ""));
  }
  return parts.empty() ? "" : "The energy that is ranked is " + join(parts, ", and ") + ".";
}

void add_energy_fields(const ReportEntry& entry, Json& result) {
  const std::optional<Score> own = energy_score_of(entry.result);
  const std::optional<Score> least = energy_score(entry);
  Json metered = energy_json(entry.result.energy);
  result["energy_mj"] = own ? Json(own->value) : Json();
  result["energy_source"] = least ? Json(name_of(least->source)) : Json();
  for (const char* name : {"power_w", "idle_power_w", "meter"})
    result[name] = std::move(metered[name]);
  result["gflop_per_s_per_w"] = json_or_null(gflop_per_joule(entry.result));
  result["least_energy_mj"] = least ? Json(least->value) : Json();
  result["energy_winner"] = nullptr;
  if (entry.energy_winner) {
    Json shown = json_of(*entry.energy_winner);
    for (const char* name :
         {"config", "time_ms", "energy_mj", "power_w", "gflop_per_s_per_w", "meter"}) {
      result["energy_winner"][name] = std::move(shown[name]);
    }
  }
  result["energy_points"] = energy_points_json(entry);
}

void add_meter_caveats(const Comparison& comparison, std::vector<std::string>& caveats) {
  std::vector<const Contender*> contenders;
  std::map<std::string, std::set<std::string>> labels_by_meter;
  std::set<std::string> coverages;
  std::set<std::string> unmetered;
  for (const Row& row : comparison.rows) {
    for (const Contender& contender : row.contenders) {
      contenders.push_back(&contender);
      if (!energy_score(*contender.entry)) unmetered.insert(contender.label);
      const std::optional<EnergySummary>& energy = most_frugal_of(*contender.entry).energy;
      if (!energy) continue;
      const std::string& coverage = *coverages.insert(coverage_of(*energy)).first;
      labels_by_meter[fmt::format("{} ({})",
                                  energy->meter == "command" ? "a command" : energy->meter,
                                  coverage)]
          .insert(contender.label);
    }
  }
  const std::string winners = describe_energy_winners(contenders);
  if (winners.empty()) return;
  std::vector<std::string> meters;
  meters.reserve(labels_by_meter.size());
  for (const auto& [meter, labels] : labels_by_meter)
    meters.push_back(fmt::format("by {} on {}", meter, listed_set(labels)));
  if (!meters.empty()) {
    caveats.push_back(fmt::format(
        "Energy includes idle power, and was measured {}.{}", join(meters, "; "),
        coverages.size() > 1
            ? " These meters cover different things, so a small difference decides nothing."
            : ""));
  }
  caveats.push_back(winners);
  if (!unmetered.empty()) {
    caveats.push_back("Results on " + listed_set(unmetered) +
                      " that had no meter are left out of the ranking by energy.");
  }
}

}  // namespace cltune::reporting
