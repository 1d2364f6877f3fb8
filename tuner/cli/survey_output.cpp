#include "tuner/cli/survey_output.hpp"

#include <algorithm>
#include <numeric>

#include "results/result_json.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/cli/fpga_output.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/fpga_result.hpp"

namespace cltune::cli {
namespace {

Json space_json(const Space& space, const Counts& counts) {
  Json json{{"problem", space.problem().name},
            {"device", space.target().name},
            {"device_type", space.target().type},
            {"case", json_of(space.the_case())},
            {"counts", {{"space", counts.space}, {"pruned", counts.pruned()}}},
            {"pruned_by", counts.pruned_by_reason}};
  if (counts.estimated) json["counts"]["estimated"] = true;
  return json;
}

void print_space(const Space& space, const Counts& counts) {
  fmt::print("{}\n  {}{} meet the constraints\n",
             printable(fmt::format("{} {} on {}", space.problem().name,
                                   describe_values(space.the_case()), space.target().name)),
             counts.estimated ? "by a sample, about " : "", count_of(counts.space, "config"));
  for (const auto& [reason, count] : counts.pruned_by_reason) {
    fmt::print("  {} pruned by {}\n", count, reason);
  }
  fmt::print("  {} left\n\n", counts.space - counts.pruned());
}

/// Parameters with one value are left out.
void append_parameter_names(const Space& space, std::vector<std::string>& headings) {
  for (const Axis& axis : space.axes()) {
    if (axis.values.size() > 1) headings.push_back(axis.name);
  }
}

void append_parameter_values(const Space& space, const Config& config,
                             std::vector<std::string>& row) {
  for (std::size_t axis = 0; axis < config.size(); ++axis) {
    const std::vector<Value>& values = space.axes()[axis].values;
    if (values.size() > 1) row.push_back(values[config[axis]].to_string());
  }
}

std::string whole_or_dash(std::optional<double> value, double scale = 1,
                          std::string_view unit = "") {
  return value ? fmt::format("{:.0f}{}", *value * scale, unit) : "-";
}

}  // namespace

Json device_json(const Space& space, const DeviceSurvey& survey) {
  Json json = space_json(space, survey.counts);
  Json& configs = json["configs"] = Json::array();
  for (const auto& [config, estimate, pruned_by] : survey.entries) {
    configs.push_back({{"config", json_of(values_of(space.axes(), config))},
                       {"pruned_by", pruned_by.empty() ? Json() : Json(pruned_by)},
                       {"work_group", estimate.needs.work_group},
                       {"local_bytes", estimate.needs.local_bytes},
                       {"private_bytes", json_or_null(estimate.private_bytes)},
                       {"registers", json_or_null(estimate.registers)},
                       {"spilled_bytes", json_or_null(estimate.spilled_bytes)},
                       {"register_source", name_of(estimate.register_source)},
                       {"occupancy", json_or_null(estimate.occupancy)},
                       {"wave_efficiency", json_or_null(estimate.wave_efficiency)},
                       {"bound_ms", json_or_null(estimate.bound_ms)},
                       {"expected_ms", json_or_null(estimate.expected_ms)},
                       {"source", name_of(Source::modelled)}});
  }
  return json;
}

void print_device_survey(const Space& space, const DeviceSurvey& survey) {
  print_space(space, survey.counts);
  std::vector<std::string> headings{">bound ms", ">occupancy", ">waves",   ">registers",
                                    ">private",  ">local",     "pruned by"};
  append_parameter_names(space, headings);
  Table table(headings);
  for (const auto& [config, estimate, pruned_by] : survey.entries) {
    std::vector<std::string> row{
        format_figure(estimate.bound_ms),
        whole_or_dash(estimate.occupancy, 100, "%"),
        whole_or_dash(estimate.wave_efficiency, 100, "%"),
        whole_or_dash(estimate.registers, 1,
                      estimate.register_source == Source::compiler ? "*" : ""),
        whole_or_dash(estimate.private_bytes),
        std::to_string(estimate.needs.local_bytes),
        pruned_by.empty() ? "-" : pruned_by};
    append_parameter_values(space, config, row);
    table.add_row(row);
  }
  fmt::print(
      "  The most promising first (--all lists every config). Modelled, but * from a build{}:\n\n",
      survey.has_rates ? "" : ";\n  a first sweep measures the rates that the bound needs");
  table.print("  ");
  fmt::print("\n");
}

Json board_json(const Space& space, const Board& board, const BoardSurvey& survey) {
  Json configs = Json::array();
  for (const Design& design : survey.designs) {
    const bool fits = design.pruned_by.empty();
    const FpgaPrediction& figures = design.figures;
    configs.push_back(
        {{"config", json_of(values_of(space.axes(), design.config))},
         {"pruned_by", fits ? Json() : Json(design.pruned_by)},
         {"pareto", std::ranges::count(survey.front, configs.size()) > 0},
         {"area", design.area},
         {"time_ms", fits ? Json(design.time_ms()) : Json()},
         {"time_ci_ms", fits ? Json::array({*figures.low.time_ms, *figures.high.time_ms}) : Json()},
         {"source", name_of(Source::modelled)},
         {"resources", resources_json(summarise(design, board))}});
  }
  Json json = space_json(space, survey.counts);
  json["configs"] = std::move(configs);
  return json;
}

void print_board_survey(const Space& space, const Board& board, const BoardSurvey& survey,
                        bool all) {
  print_space(space, survey.counts);
  std::vector<std::string> headings{">time ms", ">error range"};
  std::ranges::copy(resource_headings(), std::back_inserter(headings));
  append_parameter_names(space, headings);
  Table table(headings);
  std::vector<std::size_t> shown = survey.front;
  if (all) {
    shown.resize(survey.designs.size());
    std::iota(shown.begin(), shown.end(), 0);
  }
  for (const std::size_t i : shown) {
    const Design& design = survey.designs[i];
    const bool on_front = std::ranges::count(survey.front, i) > 0;
    std::vector<std::string> row{"-", "pruned by " + design.pruned_by};
    if (design.pruned_by.empty()) {
      row = {(all && on_front ? "*" : "") + format_figure(design.time_ms()),
             format_figure(design.figures.low.time_ms) + " to " +
                 format_figure(design.figures.high.time_ms)};
    }
    FpgaSummary summary = summarise(design, board);
    if (!design.pruned_by.empty()) summary.limited_by = design.fullest;
    std::ranges::copy(resource_cells(summary), std::back_inserter(row));
    append_parameter_values(space, design.config, row);
    table.add_row(row);
  }
  fmt::print("  {}, all figures modelled:\n\n",
             all ? "Every design (* is on the Pareto front of speed against area)"
                 : "The Pareto front of speed against area (--all lists every design)");
  table.print("  ");
  fmt::print("\n");
}

}  // namespace cltune::cli
