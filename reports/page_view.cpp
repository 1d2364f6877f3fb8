#include "reports/page_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "reports/report_networks.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

std::string page_title(const Json& document, const std::set<std::string>& problems) {
  const Json& devices = document.at("devices");
  if (problems.empty()) return "No results to report";
  const std::string subject =
      problems.size() == 1 ? *problems.begin() : count_of(problems.size(), "problem");
  if (devices.size() == 1) return subject + " on " + page_text(devices[0].at("label"));
  return problems.size() == 1 ? "Which platform runs " + subject + " fastest?"
                              : "Which platform is fastest for each of " + subject + "?";
}

/// The heading of the column that tells a comparison's cases apart.
std::string page_axis_name(const Json& document) {
  std::set<std::string> axes;
  for (const Json& comparison : document.at("comparisons")) {
    const std::string axis = page_text(comparison.at("axis"));
    if (!axis.empty()) axes.insert(to_upper(axis.substr(0, 1)) + axis.substr(1));
  }
  return axes.size() > 2 ? "Variant" : join({axes.begin(), axes.end()}, " or ");
}

}  // namespace

std::string page_text(const Json& value) {
  if (value.is_null()) return "";
  if (value.is_string()) return value.get<std::string>();
  if (!value.is_object()) return to_text(value);
  std::vector<std::string> pairs;
  pairs.reserve(value.size());
  for (const auto& [name, item] : value.items()) pairs.push_back(name + "=" + page_text(item));
  return join(pairs, " ");
}

std::string page_number(const Json& value, int digits) {
  if (!value.is_number() || !std::isfinite(value.get<double>())) return "";
  const auto number = value.get<double>();
  if (number == 0) return "0";
  const auto magnitude = static_cast<int>(std::floor(std::log10(std::abs(number))));
  return fmt::format("{:.{}f}", number, std::max(0, digits - 1 - magnitude));
}

Json page_total_ms(const Json& result) {
  const Json& time = result.at("time_ms");
  const Json& transfer = result.at("transfer_ms");
  if (time.is_null() || transfer.is_null()) return {};
  return time.get<double>() + transfer.get<double>();
}

Json page_device(const Json& document, const Json& id) {
  // As in style/theme.css and script/marks.js. They share no factor, so 42 devices all differ.
  constexpr std::size_t kColours = 7;
  constexpr std::size_t kShapes = 6;
  const auto index = id.get<std::size_t>();
  return {{"label", document.at("devices").at(index).at("label")},
          {"colour", index % kColours},
          {"shape", index % kShapes}};
}

Json page_estimate(const Json& source) {
  return source == "measured" ? Json() : source;
}

Json page_view(const Json& document) {
  const Json& results = document.at("results");
  std::set<std::string> problems;
  std::set<std::string> sources;
  for (const Json& result : results) {
    problems.insert(page_text(result.at("problem")));
    sources.insert(page_text(result.at("source")));
  }
  const bool has_problems = problems.size() > 1;
  Json networks = Json::array();
  for (const Json& network : document.at("networks")) {
    problems.insert(page_text(network.at("model")));
    networks.push_back(reporting::network_view(document, network));
    networks.back()["number"] = networks.size();
  }
  std::vector<std::string> counts;
  if (!results.empty() || networks.empty()) counts.push_back(count_of(results.size(), "result"));
  if (!networks.empty()) counts.push_back(count_of(networks.size(), "network"));
  const auto any_has = [&](const char* field) {
    return std::ranges::any_of(results,
                               [&](const Json& result) { return !result.at(field).is_null(); });
  };
  Json view{{"title", page_title(document, problems)},
            {"version", document.at("version")},
            {"newest", page_text(document.at("date")).substr(0, 10)},
            {"databases", join(document.at("databases").get<std::vector<std::string>>())},
            {"notes", document.at("notes")},
            {"against", document.at("against_name")},
            {"device_count", count_of(document.at("devices").size(), "device")},
            {"result_count", join(counts, " · ")},
            {"axis_name", page_axis_name(document)},
            {"has_results", !results.empty()},
            {"has_networks", !networks.empty()},
            {"has_any", !results.empty() || !networks.empty()},
            {"networks", networks},
            {"has_problems", has_problems},
            {"has_transfers", any_has("transfer_ms")},
            {"has_energy", any_has("least_energy_mj")},
            {"has_power", any_has("power_w")},
            {"has_energy_front",
             std::ranges::any_of(
                 results, [](const Json& result) { return !result.at("energy_points").empty(); })},
            {"has_fpga", any_has("fpga")},
            {"has_modelled", sources.contains("modelled")},
            {"has_compiler", sources.contains("compiler")},
            {"has_portability", !document.at("portability").empty()}};
  view.update(page_answer(document));
  view.update(page_tables(document));
  return view;
}

}  // namespace cltune
