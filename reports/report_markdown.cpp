#include "reports/report_markdown.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/report_networks.hpp"
#include "reports/report_svg.hpp"
#include "reports/report_template.hpp"
#include "reports/report_words.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace reporting {
namespace {

std::string figure_cell(const Json& value) {
  return value.is_number() ? figure(value) : "";
}

/// Null for a measured figure, which needs no mark.
Json source_mark(const Json& source) {
  return source == "measured" ? Json() : source;
}

std::string path_in_link(const std::string& name) {
  std::string link;
  for (const unsigned char c : name) {
    const bool is_plain = std::isalnum(c) != 0 || c == '-' || c == '.' || c == '_';
    link += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return link;
}

/// Turns the document into the values that the template shows, and gathers the charts.
class MarkdownView {
 public:
  MarkdownView(const Json& document, std::string stem)
      : document_(document), stem_(std::move(stem)) {}

  MarkdownReport render() {
    const Json& date = document_.at("date");
    Json view{{"version", document_.at("version")},
              {"date", date.is_null() ? "" : day_of(date)},
              {"databases", listed(document_.at("databases"))},
              {"notes", document_.at("notes")},
              {"has_results", !document_.at("devices").empty()},
              {"against", against()},
              {"comparisons", Json::array()}};
    for (const Json& comparison : document_.at("comparisons")) {
      view["comparisons"].push_back(comparison_view(comparison, view["comparisons"].size() + 1));
    }
    for (const Json& network : document_.at("networks")) {
      view["networks"].push_back(network_view(document_, network));
    }
    for (Json device : document_.at("devices")) {
      device["bandwidth"] = figure_cell(device.at("gb_per_s"));
      device["mark"] = source_mark(device.at("limit_source"));
      view["devices"].push_back(std::move(device));
    }
    return {fill_template("report.md", view), std::move(charts_)};
  }

 private:
  static std::string day_of(const Json& date) {
    return date.get<std::string>().substr(0, std::string_view("2026-01-31").size());
  }

  /// The link to it; empty if there is no chart.
  std::string keep_chart(const std::string& name, std::string svg) {
    if (stem_.empty() || svg.empty()) return "";
    const std::string file = fmt::format("{}-{}.svg", stem_, name);
    charts_[file] = std::move(svg);
    return path_in_link(file);
  }

  [[nodiscard]] std::string label_of(const Json& device) const {
    return document_.at("devices").at(device.get<std::size_t>()).at("label");
  }

  [[nodiscard]] Json verdict_view(const Json& verdict) const {
    if (verdict.is_null()) return nullptr;
    std::vector<std::string> names;
    names.reserve(verdict.at("leaders").size());
    for (const Json& device : verdict.at("leaders")) names.push_back(label_of(device));
    const bool has_rival = !verdict.at("runner_up").is_null();
    return {{"names", listed(names)},
            {"is_tie", names.size() > 1},
            {"is_alone", names.size() == 1 && !has_rival},
            {"factor", figure_cell(verdict.at("factor"))},
            {"rival", has_rival ? label_of(verdict.at("runner_up")) : ""},
            {"mark", source_mark(verdict.at("source"))}};
  }

  [[nodiscard]] Json result_view(const Json& result, const std::string& metric) const {
    const Json& interval = result.at("time_ci_ms");
    Json view{
        {"x", result.at("x")},
        {"device", label_of(result.at("device"))},
        {"mark", source_mark(result.at("source"))},
        {"interval",
         interval.is_null() ? "" : figure_cell(interval[0]) + " to " + figure_cell(interval[1])},
        {"rate", figure_cell(result.at(metric))},
        {"config", values_in_words(result.at("config"), true)},
        {"day", day_of(result.at("date"))},
        {"command", result.at("command")},
        {"failures", result.at("failures")}};
    for (const char* name :
         {"time_ms", "transfer_ms", "energy_mj", "speed_up", "power_w", "gflop_per_s_per_w"}) {
      view[name] = figure_cell(result.at(name));
    }
    for (const auto& [cell, source] :
         {std::pair("energy_mj", "energy_source"), {"speed_up", "baseline_source"}}) {
      const Json& origin = result.at(source);
      if (result.at(cell).is_null() || origin == "measured" || origin == result.at("source"))
        continue;
      view[cell] = fmt::format("{} ({})", figure_cell(result.at(cell)), origin.get<std::string>());
    }
    Json& frugal = view["energy_winner"] = result.at("energy_winner");
    if (!frugal.is_null()) {
      frugal["config"] = values_in_words(frugal.at("config"), true);
      for (const char* name : {"time_ms", "energy_mj", "power_w", "gflop_per_s_per_w"})
        frugal[name] = figure_cell(frugal.at(name));
    }
    view.update(result.at("counts"));
    return view;
  }

  Json comparison_view(const Json& comparison, std::size_t number) {
    constexpr std::size_t kMostCharted = 12;
    const std::string metric = comparison.at("metric");
    Json view{{"unit", metric == "gb_per_s" ? "GB/s" : "GFLOP/s"},
              {"throughput_chart", nullptr},
              {"speed_up_chart", nullptr}};
    for (const char* name : {"problem", "label", "description", "axis", "headline", "answers",
                             "handovers", "caveats"}) {
      view[name] = comparison.at(name);
    }
    view["has_remarks"] = !view.at("answers").empty() || !view.at("handovers").empty();
    if (number <= kMostCharted) {
      view["throughput_chart"] =
          keep_chart(fmt::format("throughput-{}", number), throughput_svg(document_, comparison));
      view["speed_up_chart"] =
          keep_chart(fmt::format("speed-up-{}", number), speed_up_svg(document_, comparison));
      view["energy_chart"] =
          keep_chart(fmt::format("energy-{}", number), energy_front_svg(document_, comparison));
    }
    for (const Json& row : comparison.at("rows")) {
      Json shown{{"x", row.at("x")}};
      for (const std::string name : {"kernel", "with_transfers", "measured_only", "frugal"}) {
        shown[name] = verdict_view(row.at(name));
        if (!row.at(name).is_null()) view["has_" + name] = true;
      }
      view["rows"].push_back(std::move(shown));
      view["has_rivals"] = view.value("has_rivals", false) || row.at("results").size() > 1;
      for (const Json& id : row.at("results")) {
        const Json& result = document_.at("results").at(id.get<std::size_t>());
        if (!result.at("failures").empty()) view["has_failures"] = true;
        if (!result.at("power_w").is_null()) view["has_power"] = true;
        if (!result.at("energy_winner").is_null()) view["has_energy_winners"] = true;
        view["results"].push_back(result_view(result, metric));
      }
    }
    return view;
  }

  Json against() {
    if (document_.at("against_name").is_null()) return nullptr;
    Json view{{"name", document_.at("against_name")},
              {"chart", keep_chart("changes", changes_svg(document_))},
              {"faster", 0},
              {"slower", 0},
              {"same", 0},
              {"new", 0},
              {"gone", 0},
              {"changes", Json::array()}};
    for (Json change : document_.at("changes")) {
      Json& count = view.at(change.at("change").get<std::string>());
      count = count.get<int>() + 1;
      if (change.at("change") == "same") continue;
      change["is_new_driver"] =
          change.at("ratio").is_number() && change.at("old_driver") != change.at("new_driver");
      for (const char* name : {"old_ms", "new_ms", "ratio"})
        change[name] = figure_cell(change.at(name));
      change["case"] = values_in_words(change.at("case"), false);
      change["mark"] = source_mark(change.at("source"));
      view["changes"].push_back(std::move(change));
    }
    view["has_changes"] = !view.at("changes").empty();
    return view;
  }

  const Json& document_;
  std::string stem_;
  std::map<std::string, std::string> charts_;
};

}  // namespace
}  // namespace reporting

MarkdownReport report_markdown(const Json& document, const std::string& stem) {
  return reporting::MarkdownView(document, stem).render();
}

}  // namespace cltune
