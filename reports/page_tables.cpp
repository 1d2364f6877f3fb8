#include <algorithm>
#include <map>
#include <tuple>

#include "reports/page_view.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

constexpr int kTableTimeDigits = 4;

Json page_energy_winner(const Json& winner) {
  if (winner.is_null()) return {};
  return {{"config", page_text(winner.at("config"))},
          {"time", page_number(winner.at("time_ms"), kTableTimeDigits)},
          {"energy", page_number(winner.at("energy_mj"))},
          {"power", page_number(winner.at("power_w"))},
          {"efficiency", page_number(winner.at("gflop_per_s_per_w"))}};
}

Json page_winner(const Json& document, const Json& result) {
  const Json& time = result.at("time_ms");
  const Json& interval = result.at("time_ci_ms");
  const Json& comparison =
      document.at("comparisons").at(result.at("comparison").get<std::size_t>());
  const Json estimate = page_estimate(result.at("source"));
  Json row{
      {"id", result.at("id")},
      {"device", page_device(document, result.at("device"))},
      {"problem", result.at("problem")},
      {"case", comparison.at("label")},
      {"x", result.at("x")},
      {"time", page_number(time, kTableTimeDigits)},
      {"total", page_number(page_total_ms(result), kTableTimeDigits)},
      {"gflop_per_s", page_number(result.at("gflop_per_s"))},
      {"gb_per_s", page_number(result.at("gb_per_s"))},
      {"speed_up", page_number(result.at("speed_up"))},
      {"energy", page_number(result.at("energy_mj"))},
      {"power", page_number(result.at("power_w"))},
      {"efficiency", page_number(result.at("gflop_per_s_per_w"))},
      {"energy_winner", page_energy_winner(result.at("energy_winner"))},
      {"source", result.at("source")},
      {"estimate", estimate},
      {"baseline_estimate",
       estimate.is_null() ? page_estimate(result.at("baseline_source")) : Json()},
      {"is_unchecked", !time.is_null() && result.at("verified") == false},
      {"config", page_text(result.at("config"))},
      {"driver", result.at("driver")},
      {"energy_estimate", estimate.is_null() ? page_estimate(result.at("energy_source")) : Json()},
      {"is_own_command", result.at("command_stored")},
      {"date", page_text(result.at("date")).substr(0, 10)},
      {"command", result.at("command")}};
  if (!interval.is_null()) {
    row["low"] = page_number(interval.at(0), kTableTimeDigits);
    row["high"] = page_number(interval.at(1), kTableTimeDigits);
  }
  return row;
}

/// A row for each cause on each device, summed over a problem's cases; the commonest first.
Json page_failures(const Json& document) {
  std::map<std::tuple<Json, Json, Json, Json>, std::size_t> places;
  std::vector<Json> rows;
  for (const Json& result : document.at("results")) {
    for (const Json& failure : result.at("failures")) {
      const auto [place, is_new] = places.try_emplace(
          {result.at("device"), result.at("problem"), failure.at("status"), failure.at("cause")},
          rows.size());
      if (is_new) {
        rows.push_back({{"device", page_device(document, result.at("device"))},
                        {"problem", result.at("problem")},
                        {"status", join(split(page_text(failure.at("status")), '_'), " ")},
                        {"cause", failure.at("cause")},
                        {"count", 0},
                        {"example", page_text(failure.at("example"))},
                        {"case", page_text(result.at("case"))}});
      }
      Json& count = rows[place->second]["count"];
      count = count.get<std::size_t>() + failure.at("count").get<std::size_t>();
    }
  }
  std::ranges::stable_sort(
      rows, [](const Json& a, const Json& b) { return b.at("count") < a.at("count"); });
  return rows;
}

Json page_device_row(const Json& document, const Json& device) {
  Json peaks = Json::array();
  for (const auto& [precision, peak] : device.at("gflop_per_s").items()) {
    if (peak.is_number()) peaks.push_back({{"precision", precision}, {"peak", page_number(peak)}});
  }
  Json row = device;
  row.update({{"device", page_device(document, device.at("id"))},
              {"name", device.at("name") == device.at("label") ? Json() : device.at("name")},
              {"type", to_upper(page_text(device.at("type")))},
              {"gb_per_s", page_number(device.at("gb_per_s"))},
              {"peaks", peaks},
              {"estimate", page_estimate(device.at("limit_source"))}});
  return row;
}

Json page_change(const Json& change) {
  Json row = change;
  const Json& before = change.at("old_driver");
  const Json& after = change.at("new_driver");
  row.update({{"case", page_text(change.at("case"))},
              {"old_ms", page_number(change.at("old_ms"), kTableTimeDigits)},
              {"new_ms", page_number(change.at("new_ms"), kTableTimeDigits)},
              {"ratio", page_number(change.at("ratio"))},
              {"driver_changed", before != after && !before.is_null() && !after.is_null()},
              {"estimate", page_estimate(change.at("source"))}});
  return row;
}

/// "3 faster, 1 slower".
std::string page_change_tally(const Json& changes) {
  std::vector<std::string> parts;
  for (const std::string kind : {"faster", "slower", "same", "new", "gone"}) {
    const auto count = std::ranges::count_if(
        changes, [&](const Json& change) { return change.at("change") == kind; });
    if (count > 0) parts.push_back(std::to_string(count) + " " + kind);
  }
  return join(parts);
}

}  // namespace

Json page_tables(const Json& document) {
  Json winners = Json::array();
  for (const Json& comparison : document.at("comparisons")) {
    for (const Json& row : comparison.at("rows")) {
      for (const Json& id : row.at("results")) {
        winners.push_back(page_winner(document, document.at("results").at(id.get<std::size_t>())));
      }
    }
  }
  Json devices = Json::array();
  for (const Json& device : document.at("devices")) {
    devices.push_back(page_device_row(document, device));
  }
  Json changes = Json::array();
  for (const Json& change : document.at("changes")) changes.push_back(page_change(change));
  const Json failures = page_failures(document);
  return {{"winners", winners},   {"devices", devices},
          {"failures", failures}, {"has_failures", !failures.empty()},
          {"changes", changes},   {"change_tally", page_change_tally(document.at("changes"))}};
}

}  // namespace cltune
