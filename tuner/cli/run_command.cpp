#include "tuner/cli/command.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/cli/data_flags.hpp"
#include "tuner/cli/result_output.hpp"
#include "tuner/io/channels.hpp"
#include "tuner/io/weights.hpp"
#include "tuner/space/catalogue.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/apply.hpp"
#include "tuner/sweep/device_selection.hpp"

namespace cltune::cli {
namespace {

struct RunFlags {
  CommonFlags common;
  std::string problem;
  std::vector<std::string> inputs;
  std::string weights;
  std::string output;
};

/// A kernel that takes whole pixels sees their opacity too.
bool takes_alpha(const Problem& problem) {
  const std::vector<const BufferSpec*> inputs = inputs_of(problem);
  return !inputs.empty() && has_lanes(*inputs.front());
}

std::vector<InputData> read_inputs(const Problem& problem, const ArrayFile& file, RunFlags& flags) {
  if (flags.weights.empty()) flags.weights = take_filter_name(flags.common);
  std::vector<InputData> inputs{
      {flags.inputs.front(), takes_alpha(problem) ? file.array : colours_of(file)}};
  if (!flags.weights.empty()) inputs.push_back({flags.weights, read_weights(flags.weights)});
  for (std::size_t i = 1; i < flags.inputs.size(); ++i) {
    inputs.push_back({flags.inputs[i], read_array_file(flags.inputs[i]).array});
  }
  if (inputs.size() == 1 && inputs_needed(problem) == 2) {
    throw InputError("{} needs --weights: an NPY file, a text file, or a name such as {}",
                     problem.name, join(filter_name_examples()));
  }
  return inputs;
}

void print_choice(const RunFlags& flags, const Application& application) {
  for (const std::string& note : application.notes) print_note(note);
  if (application.is_overridden) return;
  if (application.tuned_for) {
    if (application.tuned_for == application.the_case) return;
    print_note("using the config tuned for " + describe_values(*application.tuned_for));
    return;
  }
  std::vector<std::string> words{"cltune", "sweep", flags.problem};
  for (const auto& [name, value] : application.the_case) {
    const bool has_flag = flags.common.case_values.contains(name);
    words.push_back(has_flag ? "--" + name : "--set");
    words.push_back((has_flag ? "" : name + "=") + value.to_string());
  }
  const std::optional<Study>& shipped = application.shipped_for;
  print_note(fmt::format("this case is not tuned on {}, so {} is used; to tune it:\n{}",
                         application.device.target.name,
                         shipped
                             ? fmt::format("the shipped config for {} on {}",
                                           describe_values(shipped->the_case), shipped->target.name)
                             : "a default config",
                         shell_words(words)));
}

ExitCode run_on_data(RunFlags& flags) {
  const Problem problem = load_problem(flags.problem);
  if (!problem.obstacle.empty()) throw InputError(problem.obstacle);
  check_output_path(flags.output);
  const ArrayFile file = read_array_file(flags.inputs.front());
  const std::vector<InputData> inputs = read_inputs(problem, file, flags);
  const Store store(flags.common.database_path(), Store::Access::read);
  Application application =
      choose_application(problem, select_devices(find_devices(), flags.common.device_words()),
                         inputs, flags.common.settings(), store);
  load_only_driver(application.device.library);
  Executed executed = apply(problem, application, inputs);
  ArrayFile kind = file;
  kind.has_alpha = file.has_alpha && !takes_alpha(problem);
  write_array_file(flags.output, with_colours(kind, std::move(executed.output)));

  print_choice(flags, application);
  if (problem.verification() == Verification::none) print_unverified(problem.name);
  const Target& target = application.device.target;
  if (flags.common.json) {
    print_json({{"problem", problem.name},
                {"device", target.name},
                {"device_type", target.type},
                {"case", json_of(application.the_case)},
                {"config", json_of(application.configs.front())},
                {"tuned", application.tuned_for.has_value()},
                {"shipped", application.shipped_for.has_value()},
                {"time_ms", target.emulated ? Json() : Json(executed.kernel_ms)},
                {"output", flags.output}});
  } else {
    fmt::print("{}\n", printable(fmt::format(
                           "wrote {}: {} {}, {} config, {} on {}", flags.output, problem.name,
                           describe_values(application.the_case),
                           application.tuned_for       ? "tuned"
                           : application.shipped_for   ? "shipped"
                           : application.is_overridden ? "chosen"
                                                       : "default",
                           target.emulated ? "emulated" : format_figure(executed.kernel_ms, " ms"),
                           target.name)));
  }
  return exit_done;
}

}  // namespace

Command add_run_command(CLI::App& app) {
  const auto flags = std::make_shared<RunFlags>();
  CLI::App* parser = app.add_subcommand("run", "Apply the best known kernel to an image or array");
  parser->add_option("problem", flags->problem, "A built-in name or a problem file")->required();
  parser
      ->add_option("--input", flags->inputs,
                   "A PNG, JPEG, PGM, PPM or NPY file; repeat it for further inputs")
      ->required()
      ->allow_extra_args(false);
  parser->add_option("--weights", flags->weights,
                     "An NPY file, a text file, or a name: " + join(filter_name_examples()));
  parser->add_option("-o,--output", flags->output, "Its extension gives the format")->required();
  flags->common.add_to(*parser);
  return {parser, [flags] { return run_on_data(*flags); }};
}

}  // namespace cltune::cli
