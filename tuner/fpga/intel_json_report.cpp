// The JSON behind Intel's report.html: summary, area and quartus, as .json or .ndjson.

#include <algorithm>

#include "tuner/fpga/report_formats.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune::report_formats {
namespace {

constexpr std::size_t kMaxReportDepth = 200;

/// Parses the text into an array of its documents, since NDJSON has one per line. An array of
/// `"key": value` pairs, which aoc 19.4 writes, becomes an object.
Json parse_intel_documents(std::string_view text) {
  std::string repaired = "[";
  std::vector<std::size_t> open_brackets;
  bool in_string = false;
  for (std::size_t index = 0; index < text.size(); ++index) {
    char letter = text[index];
    if (in_string) {
      if (letter == '\\' && index + 1 < text.size()) {
        repaired += letter;
        letter = text[++index];
      } else if (letter == '"') {
        in_string = false;
      }
    } else if (letter == '"') {
      in_string = true;
    } else if (letter == '{' || letter == '[') {
      if (open_brackets.empty() && index > 0) repaired += ',';
      open_brackets.push_back(repaired.size());
      if (open_brackets.size() > kMaxReportDepth) throw InputError("it is nested too deeply");
    } else if (letter == ':' && !open_brackets.empty()) {
      repaired[open_brackets.back()] = '{';
    } else if ((letter == '}' || letter == ']') && !open_brackets.empty()) {
      if (repaired[open_brackets.back()] == '{') letter = '}';
      open_brackets.pop_back();
    }
    repaired += letter;
  }
  Json documents = Json::parse(repaired + "]", nullptr, false);
  if (documents.is_discarded()) fail_for_lack_of("complete, valid JSON");
  return documents;
}

/// Null if absent.
const Json& member_of(const Json& object, const char* key) {
  static const Json kAbsent;
  return object.contains(key) ? object.at(key) : kAbsent;
}

/// Numbers come both bare and quoted.
std::string cell_text(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  return value.is_number() ? value.dump() : "";
}

Fields fields_of_object(const Json& object) {
  Fields fields;
  for (const auto& item : object.items()) fields.add(item.key(), cell_text(item.value()));
  return fields;
}

Fields fields_of_data(const Json& columns, const Json& data) {
  if (data.is_object()) return fields_of_object(data);
  Words headings;
  for (const Json& column : columns) {
    const std::string heading = to_lower(trim(cell_text(column)));
    const bool has_data = !heading.empty() && !heading.ends_with("name") && heading != "details";
    if (has_data) headings.push_back(heading);
  }
  Words cells(data.size());
  std::transform(data.begin(), data.end(), cells.begin(), cell_text);
  // Some versions append values that they have no column for.
  cells.resize(std::min(cells.size(), headings.size()));
  return table_row(headings, cells);
}

Report intel_estimate(const std::string& format, const Json& table, const Json& total) {
  const Fields row = fields_of_data(member_of(table, "columns"), total);
  Report report{.format = format, .logic_unit = "ALUT", .figures = row.resources({"ALUTs"})};
  if (row.find({"Frac. DSPs"}) != nullptr) {
    const Json& factor = member_of(table, "dsp_packing_factor");
    const double per_block = factor.is_number() ? std::max(factor.get<double>(), 1.0) : 2;
    report.packed_dsps = row.number({"Frac. DSPs"}) / per_block;
  }
  return report;
}

/// The last such row, since a kernel, which comes earlier, may be named "Total" too.
const Json& total_among(const Json& rows) {
  const Json* total = nullptr;
  for (const Json& row : rows) {
    const Json& parent = member_of(row, "parent");
    if (cell_text(member_of(row, "name")) != "Total") continue;
    if (parent.is_null() || parent == "estimatedResources") total = &row;
  }
  if (total == nullptr) fail_for_lack_of("the row \"Total\"");
  return member_of(*total, "data");
}

Report read_intel_summary(const Json& documents) {
  for (const Json& document : documents) {
    if (const Json& table = member_of(document, "estimatedResources"); table.is_object()) {
      return intel_estimate("aoc summary.json", table, total_among(member_of(table, "children")));
    }
    if (member_of(document, "summary_type") == "estimatedResources") {
      return intel_estimate("oneAPI summary.ndjson", document, total_among(documents));
    }
  }
  fail_for_lack_of("the estimated resources");
}

/// Older versions have "children" under "columns", newer ones "nodes" with named values.
std::vector<Fields> quartus_rows(const Json& documents, const char* section) {
  std::vector<Fields> rows;
  for (const Json& document : documents) {
    const Json& table = member_of(document, section);
    for (const Json& node : member_of(table, "nodes")) rows.push_back(fields_of_object(node));
    for (const Json& child : member_of(table, "children")) {
      const Json& data = member_of(child, "data");
      rows.push_back(data.is_null() ? Fields() : fields_of_data(member_of(table, "columns"), data));
      rows.back().add("name", cell_text(member_of(child, "name")));
    }
  }
  return rows;
}

const Fields* quartus_row_named(const std::vector<Fields>& rows, const Words& parts) {
  for (const std::string& part : parts) {
    for (const Fields& row : rows) {
      const std::string* name = row.find({"name"});
      if (name != nullptr && contains_ignoring_case(*name, part)) return &row;
    }
  }
  return nullptr;
}

std::optional<double> quartus_frequency(const Fields& row, const Words& names) {
  const std::string* value = row.find(names);
  if (value == nullptr || to_lower(*value) == "n/a") return std::nullopt;
  return row.number(names);
}

Report read_quartus_json(const Json& documents) {
  const std::vector<Fields> clocks = quartus_rows(documents, "quartusFitClockSummary");
  const std::vector<Fields> areas = quartus_rows(documents, "quartusFitResourceUsageSummary");
  const Fields* chip = quartus_row_named(areas, {"Entire System", "Device Image"});
  const Fields* area = chip ? chip : quartus_row_named(areas, {"Full design", "Kernel System"});
  const Words logic_names{"ALMs", "alm"};

  Report report{.format = "aoc quartus.json"};
  if (area ? area->at(logic_names) == "TBD"
           : quartus_row_named(clocks, {"Run Quartus compile"}) != nullptr) {
    report.kind = Report::Kind::placeholder;
    report.message = "Quartus has not run; only a full compile fills in this report";
    return report;
  }
  if (area == nullptr) fail_for_lack_of("the design's total resources");
  if (clocks.empty()) fail_for_lack_of("the clock summary");
  report.kind = chip ? Report::Kind::fitted : Report::Kind::fitted_kernels;
  report.logic_unit = "ALM";
  report.figures = area->resources(logic_names);
  report.figures.fmax_mhz = quartus_frequency(
      clocks.front(),
      {"Kernel fmax", "kernel clock fmax", "clock fmax", "1x clock fmax", "clock1x"});
  report.clock_mhz = quartus_frequency(clocks.front(), {"kernel clock", "clock"});
  return report;
}

}  // namespace

std::optional<Report> read_intel_json(const Text& text) {
  const std::string_view json = trim(text.whole);
  if (!json.starts_with('{')) return std::nullopt;
  if (mentions(json, "\"quartusFit")) return read_quartus_json(parse_intel_documents(json));
  if (mentions(json, "\"estimatedResources\"") || mentions(json, "\"performanceSummary\"")) {
    return read_intel_summary(parse_intel_documents(json));
  }
  if (mentions(json, "\"total_percent\"") || mentions(json, "\"max_resources\"")) {
    const Json documents = parse_intel_documents(json);
    const Json& area = documents.front();
    if (!area.contains("total")) fail_for_lack_of("\"total\"");
    return intel_estimate("aoc area.json", area, area.at("total"));
  }
  return std::nullopt;
}

}  // namespace cltune::report_formats
