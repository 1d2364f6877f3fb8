#include "tuner/cli/command.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/cli/device_flags.hpp"
#include "tuner/cli/fpga_flags.hpp"
#include "tuner/cli/model_selection.hpp"
#include "tuner/cli/network_output.hpp"
#include "tuner/cli/survey_output.hpp"
#include "tuner/space/catalogue.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/json.hpp"
#include "tuner/sweep/admission.hpp"
#include "tuner/sweep/fpga_sweep.hpp"

namespace cltune::cli {
namespace {

struct EstimateFlags {
  CommonFlags common;
  FpgaFlags fpga;
  std::string problem;
  std::string preset;
  bool all = false;
};

ExitCode run_estimate(EstimateFlags& flags, const CLI::App& parser) {
  if (names_a_model(flags.problem)) {
    refuse_flags_for_model(parser, {});
    const Network network = selected_network(flags.problem, flags.common);
    print_network_spaces(network, devices_for_model(flags.common),
                         Store(flags.common.database_path(), Store::Access::read),
                         flags.common.json);
    return exit_done;
  }
  const Problem problem = load_problem(flags.problem);
  const std::vector<Setting> settings = problem.with_preset(flags.preset, flags.common.settings());
  problem.check_names(settings);
  for (const std::string& note : problem.notes) print_note(note);
  if (!problem.obstacle.empty()) print_note("only the space is counted: " + problem.obstacle);
  const std::vector<Case> cases = select_cases(problem.case_fields, settings);
  flags.fpga.options.level = FpgaLevel::model;
  const Targets targets = find_targets(flags.common, flags.fpga);
  const Store store(flags.common.database_path(), Store::Access::read);

  Json results = Json::array();
  for (const Device& device : targets.devices) {
    for (const Case& the_case : cases) {
      const Space space(problem, the_case, device.target);
      if (const auto reason = reason_to_refuse(space, 1); reason && space.refusal() == nullptr) {
        print_note(*reason);  // Counting needs no buffers.
      } else if (reason) {
        if (targets.devices.size() == 1) throw InputError(*reason);
        print_note("skipped: " + *reason);
        continue;
      }
      constexpr std::size_t kShown = 10;
      const DeviceSurvey survey =
          survey_device(space, settings, store, flags.all ? SIZE_MAX : kShown);
      flags.common.json ? results.push_back(device_json(space, survey))
                        : print_device_survey(space, survey);
    }
  }
  for (const Space& space : targets.fpga ? fpga_spaces(problem, targets.fpga->target(), settings)
                                         : std::vector<Space>()) {
    const BoardSurvey survey = survey_board(space, targets.fpga->board, settings, store);
    if (flags.common.json) {
      results.push_back(board_json(space, targets.fpga->board, survey));
    } else {
      print_board_survey(space, targets.fpga->board, survey, flags.all || survey.front.empty());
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
  parser->add_option("problem", flags->problem, "A built-in name, a problem file or MODEL.onnx")
      ->required();
  flags->common.add_to(*parser);
  add_profile_flag(*parser, flags->common.profile);
  parser
      ->add_option("--preset", flags->preset,
                   "A named set of case values and parameters, from the problem")
      ->type_name("NAME");
  flags->fpga.add_board_to(*parser);
  parser->add_flag("--all", flags->all, "List every config");
  return {parser, [flags, parser] { return run_estimate(*flags, *parser); }};
}

}  // namespace cltune::cli
