#include "tuner/cli/command.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/cli/data_flags.hpp"
#include "tuner/cli/device_flags.hpp"
#include "tuner/cli/result_output.hpp"
#include "tuner/cli/run_outputs.hpp"
#include "tuner/cli/split_output.hpp"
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
  SplitFlags split;
  std::string problem;
  std::vector<std::string> inputs;
  std::string weights;
  std::vector<std::string> outputs;
};

/// The command that would tune the case.
std::vector<std::string> sweep_words_for(const RunFlags& flags, const Case& the_case) {
  const Objective objective = flags.common.objective();
  std::vector<std::string> words{"cltune", "sweep", flags.problem};
  for (const auto& [name, value] : the_case) {
    const bool has_flag = flags.common.case_values.contains(name);
    words.push_back(has_flag ? "--" + name : "--set");
    words.push_back((has_flag ? "" : name + "=") + value.to_string());
  }
  if (objective != Objective::time) words.insert(words.end(), {"--objective", name_of(objective)});
  if (!flags.common.profile.empty()) words.insert(words.end(), {"--profile", flags.common.profile});
  return words;
}

void print_choice(const RunFlags& flags, const Application& application) {
  for (const std::string& note : application.notes) print_note(note);
  if (application.is_overridden) return;
  const Objective objective = flags.common.objective();
  if (application.tuned_for && application.objective == objective) {
    if (application.tuned_for == application.the_case) return;
    print_note("using the config tuned for " + describe_values(*application.tuned_for));
    return;
  }
  const std::vector<std::string> words = sweep_words_for(flags, application.the_case);
  if (application.tuned_for) {
    print_note(fmt::format(
        "no {} winner suits this case on {}, so the fastest config is used; with a meter, run:\n{}",
        name_of(objective), application.device.target.name, shell_words(words)));
    return;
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
  if (to_lower(flags.problem).ends_with(".onnx")) {
    throw InputError("{} is a model, and \"run\" takes a problem; to run it:\n{} --input FILE",
                     flags.problem, shell_words({"cltune", "infer", flags.problem}));
  }
  const Problem problem = load_problem(flags.problem);
  if (!problem.obstacle.empty()) throw InputError(problem.obstacle);
  std::vector<OutputFile> files = output_files(problem, flags.outputs);
  if (flags.weights.empty()) flags.weights = take_filter_name(flags.common);
  const GivenData given = read_given_data(problem, flags.inputs, flags.weights);
  const Store store(flags.common.database_path(), Store::Access::read);
  const std::vector<Device> devices =
      flags.split.words ? flags.split.devices(problem, flags.common) : chosen_devices(flags.common);
  const std::vector<Setting> settings = flags.common.settings();
  const Objective objective = flags.common.objective();
  Application application =
      choose_application(problem, devices, given.inputs, settings, store, objective);
  const Target& target = application.device.target;
  const std::vector<std::string> unwritten =
      name_outputs(Space(problem, application.the_case, target), files);
  const SplitRequest request{problem, devices, application, given.inputs, settings, objective};
  std::optional<SplitChoice> choice = flags.split.choose(request, store);
  std::optional<Executed> shared = choice ? flags.split.execute(request, *choice) : std::nullopt;
  if (!shared) {
    restart_if_needed_by(application.device);
    load_only_driver(application.device.library);
  }
  Executed executed = shared ? std::move(*shared) : apply(problem, application, given.inputs);
  Json outputs = Json::object();
  std::vector<std::string> paths;
  paths.reserve(files.size());
  for (const auto& [buffer, path] : files) {
    OutputData& output = executed.outputs.at(buffer);
    ArrayFile file{.is_complex = true};
    if (output.is_complex) {
      file.array = std::move(output.array);
    } else {
      file = with_colours(given.first_file, std::move(output.array));
    }
    write_array_file(path, file);
    outputs[buffer] = path;
    paths.push_back(path);
  }

  for (const std::string& note : executed.notes) print_note(note);
  for (const std::string& note : unwritten) print_note(note);
  if (!shared) print_choice(flags, application);
  if (problem.verification() == Verification::none) print_unverified(problem.name);
  if (choice && shared) {
    print_split_run(request, *choice, flags.split, sweep_words_for(flags, application.the_case),
                    executed.kernel_ms, outputs, flags.common.json);
  } else if (flags.common.json) {
    print_json(
        {{"problem", problem.name},
         {"device", target.name},
         {"device_type", target.type},
         {"case", json_of(application.the_case)},
         {"config", json_of(application.configs.front())},
         {"tuned", application.tuned_for.has_value()},
         {"objective", application.tuned_for ? Json(name_of(application.objective)) : Json()},
         {"shipped", application.shipped_for.has_value()},
         {"time_ms", target.emulated ? Json() : Json(executed.kernel_ms)},
         {"output", paths.front()},
         {"outputs", outputs}});
  } else {
    fmt::print("{}\n", printable(fmt::format(
                           "wrote {}: {} {}, {} config, {} on {}", join(paths), problem.name,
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
                   "A PNG, JPEG, PGM, PPM or NPY file, NAME=FILE or NAME=1,2.5; repeatable")
      ->required()
      ->allow_extra_args(false);
  parser->add_option("--weights", flags->weights,
                     "An NPY file, a text file, or a name: " + join(filter_name_examples()));
  parser
      ->add_option("-o,--output", flags->outputs,
                   "A file, whose extension gives the format, or NAME=FILE; repeatable")
      ->required()
      ->allow_extra_args(false);
  flags->common.add_to(*parser);
  flags->split.add_to(*parser, true);
  add_profile_flag(*parser, flags->common.profile);
  add_binary_flags(*parser, flags->common);
  flags->common.add_objective_to(*parser);
  return {parser, [flags] { return run_on_data(*flags); }};
}

}  // namespace cltune::cli
