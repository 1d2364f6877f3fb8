#include "reports/results_csv.hpp"

#include <algorithm>

#include "results/result_json.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

std::string results_csv_cell(const Json& value) {
  if (value.is_null()) return "";
  if (!value.is_string()) return to_text(value);
  std::string text = value;
  // Quotes alone do not stop a formula, and some spreadsheets split at semicolons or tabs instead.
  for (std::size_t at = 0; (at = text.find_first_of("=+-@", at)) != std::string::npos; ++at) {
    const std::size_t before = at == 0 ? std::string::npos : text.find_last_not_of(" \"", at - 1);
    if (before == std::string::npos ||
        std::string_view(";\t\r\n").find(text[before]) != std::string::npos) {
      text.insert(at++, "'");
    }
  }
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos && trim(text) == text) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + "\"";
}

Json results_csv_row(const Result& result) {
  Json shown = json_of(result);
  Json row = Json::object();
  for (const char* name : {"problem", "device", "device_type", "platform", "driver"}) {
    row[name] = shown[name];
  }
  const auto add_members = [&](const std::string& group) {
    for (const auto& [name, value] : shown[group].items()) {
      if (!value.is_structured()) row[join({group, name}, ".")] = value;
    }
  };
  add_members("case");
  row["time_ms"] = shown["time_ms"];
  row["time_low_ms"] = json_or_null(result.time_low_ms);
  row["time_high_ms"] = json_or_null(result.time_high_ms);
  for (const char* name : {"source", "baseline_ms", "baseline_source", "gb_per_s", "gflop_per_s",
                           "share_of_limit", "arithmetic", "verified_by"}) {
    row[name] = shown[name];
  }
  row["shipped"] = result.study.is_shipped();
  row["timestamp"] = result.created_at;
  add_members("config");
  add_members("resources");
  if (!result.energy) return row;
  for (const char* name : {"objective", "energy_mj", "power_w", "idle_power_w", "energy_run_ms",
                           "edp", "gflop_per_s_per_w", "meter"}) {
    row[name] = shown[name];
  }
  return row;
}

}  // namespace

std::string csv_table(const std::vector<Json>& objects) {
  Json headings = Json::object();
  for (const Json& row : objects) {
    for (const auto& [name, value] : row.items()) headings[name] = name;
  }
  const auto line_of = [&](const Json& row) {
    std::vector<std::string> cells;
    cells.reserve(headings.size());
    for (const auto& [name, heading] : headings.items()) {
      cells.push_back(results_csv_cell(row.value(name, Json())));
    }
    return join(cells, ",") + "\n";
  };
  std::string text = line_of(headings);
  for (const Json& row : objects) text += line_of(row);
  return text;
}

std::string results_csv(const std::vector<Result>& results) {
  std::vector<Json> rows;
  rows.reserve(results.size());
  for (const Result& result : results) rows.push_back(results_csv_row(result));
  return csv_table(rows);
}

}  // namespace cltune
