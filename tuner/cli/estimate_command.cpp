#include <algorithm>
#include <numeric>

#include "tuner/cli/command.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/cli/fpga_flags.hpp"
#include "tuner/cli/fpga_output.hpp"
#include "tuner/space/catalogue.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/fpga_result.hpp"
#include "tuner/sweep/fpga_sweep.hpp"
#include "tuner/sweep/survey.hpp"

namespace cltune::cli {
namespace {

struct EstimateFlags {
  CommonFlags common;
  FpgaFlags fpga;
  std::string problem;
  bool all = false;
};

Json space_json(const Space& space, const Counts& counts) {
  return {{"problem", space.problem().name},
          {"device", space.target().name},
          {"device_type", space.target().type},
          {"case", json_of(space.the_case())},
          {"counts", {{"space", counts.space}, {"pruned", counts.pruned()}}},
          {"pruned_by", counts.pruned_by_reason}};
}

void print_space(const Space& space, const Counts& counts) {
  fmt::print("{}\n  {} meet the constraints\n",
             printable(fmt::format("{} {} on {}", space.problem().name,
                                   describe_values(space.the_case()), space.target().name)),
             count_of(counts.space, "config"));
  for (const auto& [reason, count] : counts.pruned_by_reason) {
    fmt::print("  {} pruned by {}\n", count, reason);
  }
  fmt::print("  {} left\n\n", counts.space - counts.pruned());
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

void print_designs(const Space& space, const Board& board, const BoardSurvey& survey, bool all) {
  std::vector<std::string> headings{">time ms", ">error range"};
  std::ranges::copy(resource_headings(), std::back_inserter(headings));
  for (const Axis& axis : space.axes()) {
    if (axis.values.size() > 1) headings.push_back(axis.name);
  }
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
    for (std::size_t axis = 0; axis < design.config.size(); ++axis) {
      const std::vector<Value>& values = space.axes()[axis].values;
      if (values.size() > 1) row.push_back(values[design.config[axis]].to_string());
    }
    table.add_row(row);
  }
  fmt::print("  {}, all figures modelled:\n\n",
             all ? "Every design (* is on the Pareto front of speed against area)"
                 : "The Pareto front of speed against area (--all lists every design)");
  table.print("  ");
  fmt::print("\n");
}

ExitCode run_estimate(EstimateFlags& flags) {
  const Problem problem = load_problem(flags.problem);
  const std::vector<Setting> settings = flags.common.settings();
  problem.check_names(settings);
  const std::vector<Case> cases = select_cases(problem.case_fields, settings);
  flags.fpga.options.level = FpgaLevel::model;
  const Targets targets = find_targets(flags.common, flags.fpga);
  const Store store(flags.common.database_path(), Store::Access::read);

  Json results = Json::array();
  for (const Device& device : targets.devices) {
    for (const Case& the_case : cases) {
      const Space space(problem, the_case, device.target);
      const Counts counts = survey_device(space, settings, store);
      flags.common.json ? results.push_back(space_json(space, counts)) : print_space(space, counts);
    }
  }
  for (const Space& space : targets.fpga ? fpga_spaces(problem, targets.fpga->target(), settings)
                                         : std::vector<Space>()) {
    const BoardSurvey survey = survey_board(space, targets.fpga->board, settings, store);
    if (flags.common.json) {
      results.push_back(board_json(space, targets.fpga->board, survey));
    } else {
      print_space(space, survey.counts);
      print_designs(space, targets.fpga->board, survey, flags.all || survey.front.empty());
    }
  }
  if (flags.common.json) print_json({{"results", results}});
  return exit_done;
}

}  // namespace

Command add_estimate_command(CLI::App& app) {
  const auto flags = std::make_shared<EstimateFlags>();
  CLI::App* parser =
      app.add_subcommand("estimate", "Show a space and what is pruned, without running anything");
  parser->add_option("problem", flags->problem, "A built-in name or a problem file")->required();
  flags->common.add_to(*parser);
  flags->fpga.add_board_to(*parser);
  parser->add_flag("--all", flags->all, "List every config");
  return {parser, [flags] { return run_estimate(*flags); }};
}

}  // namespace cltune::cli
