#include "reports/report_csv.hpp"

#include <algorithm>

#include "reports/results_csv.hpp"
#include "tuner/support/json.hpp"

namespace cltune {
namespace {

void add_prefixed(const std::string& prefix, const Json& group, Json& row) {
  for (const auto& [name, value] : group.items()) {
    row[prefix + name] = value.is_structured() ? Json(to_text(value)) : value;
  }
}

/// "best", "tie", "only" or "behind"; null if the result lacks the figure.
Json outcome_in(const Json& verdict, const Json& result, const char* figure) {
  if (verdict.is_null() || result.at(figure).is_null()) return nullptr;
  const Json& leaders = verdict.at("leaders");
  if (std::find(leaders.begin(), leaders.end(), result.at("device")) == leaders.end())
    return "behind";
  return leaders.size() > 1 ? "tie" : verdict.at("runner_up").is_null() ? "only" : "best";
}

Json report_csv_row(const Json& document, const Json& the_case, std::size_t place) {
  const Json& results = document.at("results");
  const Json& result = results.at(the_case.at("results").at(place).get<std::size_t>());
  const Json& device = document.at("devices").at(result.at("device").get<std::size_t>());
  const Json& comparison =
      document.at("comparisons").at(result.at("comparison").get<std::size_t>());
  Json row{{"problem", result.at("problem")},  {"comparison", comparison.at("label")},
           {"device", device.at("name")},      {"label", device.at("label")},
           {"device_type", device.at("type")}, {"platform", device.at("platform")},
           {"driver", result.at("driver")}};
  add_prefixed("case.", result.at("case"), row);
  row["rank"] = place + 1;
  row["verdict"] = outcome_in(the_case.at("kernel"), result, "time_ms");
  row["verdict_source"] = the_case.at("kernel").at("source");
  row["verdict_with_transfers"] = outcome_in(the_case.at("with_transfers"), result, "transfer_ms");
  row["verdict_energy"] = outcome_in(the_case.at("frugal"), result, "least_energy_mj");
  const Json& interval = result.at("time_ci_ms");
  row["time_ms"] = result.at("time_ms");
  row["time_low_ms"] = interval.is_null() ? Json() : interval.at(0);
  row["time_high_ms"] = interval.is_null() ? Json() : interval.at(1);
  for (const char* name : {"source",
                           "baseline_ms",
                           "baseline_source",
                           "speed_up",
                           "transfer_ms",
                           "energy_mj",
                           "energy_source",
                           "gb_per_s",
                           "gflop_per_s",
                           "share_of_limit",
                           "storage",
                           "arithmetic",
                           "verified",
                           "origin",
                           "date",
                           "command",
                           "power_w",
                           "idle_power_w",
                           "gflop_per_s_per_w",
                           "meter",
                           "least_energy_mj"}) {
    row[name] = result.at(name);
  }
  add_prefixed("config.", result.at("config"), row);
  if (const Json& frugal = result.at("energy_winner"); !frugal.is_null())
    add_prefixed("energy_winner.", frugal, row);
  if (const Json& fpga = result.at("fpga"); !fpga.is_null()) {
    add_prefixed("resources.", fpga.at("figures"), row);
    row["resources.source"] = fpga.at("source");
  }
  return row;
}

/// For each device, a row for the whole network, which names no layer, and one for each layer.
void add_network_rows(const Json& document, const Json& network, std::vector<Json>& rows) {
  for (std::size_t place = 0; place < network.at("runs").size(); ++place) {
    const Json& run = network.at("runs")[place];
    const Json& device = document.at("devices").at(run.at("device").get<std::size_t>());
    const auto add_row = [&](const Json& problem, const Json& figures) -> Json& {
      Json& row = rows.emplace_back(Json{{"problem", problem},
                                         {"network", network.at("label")},
                                         {"device", device.at("name")},
                                         {"label", device.at("label")},
                                         {"device_type", device.at("type")},
                                         {"platform", device.at("platform")},
                                         {"driver", run.at("driver")},
                                         {"source", "measured"},
                                         {"date", run.at("date")}});
      row.update(figures);
      return row;
    };
    add_row(network.at("model"), {{"verdict", run.at("verdict")},
                                  {"time_ms", run.at("latency_ms")},
                                  {"untuned_ms", run.at("untuned_latency_ms")},
                                  {"layers_ms", run.at("layers_ms")}});
    if (!run.at("energy_mj").is_null()) {
      for (const char* name : {"energy_mj", "power_w", "idle_power_w", "meter"})
        rows.back()[name] = run.at(name);
    }
    if (!run.at("old_latency_ms").is_null()) rows.back()["old_ms"] = run.at("old_latency_ms");
    for (const Json& layer : network.at("layers")) {
      const Json& cell = layer.at("runs").at(place);
      Json& row = add_row(layer.at("problem"), {{"layer", layer.at("name")},
                                                {"count", layer.at("count")},
                                                {"verdict", cell.at("verdict")},
                                                {"time_ms", cell.at("time_ms")},
                                                {"untuned_ms", cell.at("untuned_ms")}});
      add_prefixed("case.", layer.at("case"), row);
      add_prefixed("config.", cell.at("config"), row);
    }
  }
}

}  // namespace

std::string report_csv(const Json& document) {
  // In the order of the results' ids.
  std::vector<Json> rows;
  for (const Json& comparison : document.at("comparisons")) {
    for (const Json& the_case : comparison.at("rows")) {
      for (std::size_t place = 0; place < the_case.at("results").size(); ++place) {
        rows.push_back(report_csv_row(document, the_case, place));
      }
    }
  }
  for (const Json& change : document.at("changes")) {
    const bool is_gone = change.at("result").is_null();
    if (is_gone) {
      rows.push_back({{"problem", change.at("problem")}, {"label", change.at("device")}});
      add_prefixed("case.", change.at("case"), rows.back());
    }
    Json& row = is_gone ? rows.back() : rows.at(change.at("result").get<std::size_t>());
    for (const char* name : {"change", "old_ms", "ratio", "old_driver", "config_changed"}) {
      row[name] = change.at(name);
    }
  }
  for (const Json& network : document.at("networks")) add_network_rows(document, network, rows);
  return rows.empty() ? "problem,device,time_ms,source\n" : csv_table(rows);
}

}  // namespace cltune
