#include "tuner/api/state.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/cli/data_flags.hpp"
#include "tuner/cli/device_flags.hpp"
#include "tuner/cli/fpga_flags.hpp"
#include "tuner/cli/interrupts.hpp"
#include "tuner/cli/model_selection.hpp"
#include "tuner/cli/network_output.hpp"
#include "tuner/cli/progress_display.hpp"
#include "tuner/cli/result_output.hpp"
#include "tuner/cli/split_flags.hpp"
#include "tuner/network/network_sweep.hpp"
#include "tuner/search/strategy.hpp"
#include "tuner/split/split_sweep.hpp"
#include "tuner/support/clock.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/fpga_sweep.hpp"

namespace cltune::cli {
namespace {

using v1::detail::Access;

struct SweepFlags {
  CommonFlags common;
  FpgaFlags fpga;
  SplitFlags split;
  SweepOptions options;
  std::string problem;
  std::string preset;
  std::string budget;
  std::string timeout;
  std::string build_timeout;
  std::string heat_check;
  std::string strategy;
  std::optional<std::string> meter;
  std::optional<std::string> meter_command;
  DataFlags data;
};

v1::SweepOptions options_of(const SweepFlags& flags) {
  v1::SweepOptions options;
  const MeterChoice from_environment = Access::state(options)->sweep.meter;
  SweepOptions& detail = Access::edit(options).sweep = flags.options;
  detail.meter = from_environment;
  detail.run_timeout_s = seconds_of("--timeout", flags.timeout);
  detail.build_timeout_s = seconds_of("--build-timeout", flags.build_timeout);
  detail.heat_check_s =
      flags.heat_check == "off" ? 0 : seconds_of("--heat-check", flags.heat_check);
  options.strategy(flags.strategy);
  if (flags.meter) options.meter(*flags.meter);
  if (flags.meter_command) options.meter_command(*flags.meter_command);
  if (!flags.common.objective_name.empty()) options.objective(flags.common.objective_name);
  if (const auto trials = parse_integer(flags.budget); trials > 0) {
    options.trials(*trials);
  } else if (const auto seconds = parse_duration(flags.budget)) {
    options.seconds(*seconds);
  } else if (!flags.budget.empty()) {
    throw InputError(
        "--budget takes trials per case, such as 200, or a time, such as 90s or 5m; it was given "
        "\"{}\"",
        flags.budget);
  }
  return options;
}

/// Refuses bad options before the devices are looked for, and a board that cannot take the problem
/// before they are tuned.
Targets checked_targets(const SweepFlags& flags, const v1::Problem& problem,
                        const v1::SweepOptions& options) {
  const v1::detail::PreparedSweep prepared = v1::detail::prepare_sweep(problem, options);
  Targets targets = find_targets(flags.common, flags.fpga);
  if (!targets.fpga) return targets;
  if (prepared.problem.supplied.max_error) {
    throw InputError("--max-error measures errors by running each config, so it takes no FPGA");
  }
  (void)fpga_spaces(prepared.problem, targets.fpga->target(), prepared.options.settings);
  return targets;
}

v1::SweepOptions options_for(const SweepFlags& flags, const v1::Problem& problem) {
  v1::SweepOptions options = options_of(flags);
  Access::edit(options).sweep.settings =
      Access::state(problem)->problem.with_preset(flags.preset, flags.common.settings());
  flags.data.supply(problem, options);
  return options;
}

v1::Report sweep_with_display(const SweepFlags& flags, v1::Database& database) {
  const v1::Problem problem = v1::Problem::load(flags.problem);
  v1::SweepOptions options = options_for(flags, problem);
  const Targets targets = checked_targets(flags, problem, options);
  std::vector<v1::Device> devices;
  devices.reserve(targets.devices.size());
  for (const Device& device : targets.devices)
    devices.push_back(Access::make<v1::Device>(v1::detail::DeviceState{device}));

  const std::atomic<bool>* stop = catch_interrupts();
  ProgressDisplay display(flags.fpga.yes, stop);
  v1::detail::OptionsState& state = Access::edit(options.stop_when(stop));
  state.observer = &display;
  state.fpga = targets.fpga;
  return database.sweep(problem, devices, options);
}

ExitCode end_of_sweep(const SweepReport& report, const std::filesystem::path& database) {
  std::fflush(stdout);
  for (const std::string& failure : report.failures) print_error(failure);
  if (report.interrupted) {
    print_note(
        fmt::format("interrupted; finished trials are in {}, and the same command goes on "
                    "from them",
                    database.string()));
    return exit_interrupted;
  }
  return report.failures.empty() ? exit_done : exit_failed;
}

ExitCode run_model_sweep(const SweepFlags& flags, const CLI::App& parser) {
  const auto start = std::chrono::steady_clock::now();
  refuse_flags_for_model(parser, {"--input", "--budget", "--strategy", "--seed", "--jobs",
                                  "--timeout", "--build-timeout", "--retry-failed", "--fresh",
                                  "--objective", "--meter", "--meter-command"});
  flags.common.refuse_objective_for_model();
  SweepOptions options = Access::state(options_of(flags))->sweep;
  check_meter_choice(options.meter);
  const Network network = selected_network(flags.problem, flags.common, flags.data.inputs);
  const std::vector<Device> devices = devices_for_model(flags.common);
  Store store(flags.common.database_path(), Store::Access::write);
  // Reading a large model takes seconds.
  if (auto& budget_s = options.time_budget_s) {
    *budget_s = std::max(*budget_s - seconds_since(start), *budget_s / 2);
  }
  options.stop = catch_interrupts();
  const NetworkSweepReport report = [&] {
    ProgressDisplay display(false, options.stop);
    return sweep_network(network, devices, options, store, display);
  }();
  print_networks(report.networks, report.layers.results, flags.common.json);
  return end_of_sweep(report.layers, store.path());
}

ExitCode run_split_sweep(const SweepFlags& flags, const CLI::App& parser) {
  if (flags.common.ranks != nullptr) {
    throw InputError("--split shares a job between one machine's devices, so it takes one rank");
  }
  for (const CLI::Option* option : parser.get_options()) {
    if (option->count() == 0 || option->get_group() != "FPGA") continue;
    throw InputError("{} does not go with --split, which takes no FPGA", option->get_name());
  }
  const v1::Problem problem = v1::Problem::load(flags.problem);
  v1::detail::PreparedSweep prepared =
      v1::detail::prepare_sweep(problem, options_for(flags, problem));
  const std::vector<Device> devices = flags.split.devices(prepared.problem, flags.common);
  std::ranges::for_each(prepared.notes, print_note);
  Store store(flags.common.database_path(), Store::Access::write);
  prepared.options.stop = catch_interrupts();
  const SplitReport report = [&] {
    ProgressDisplay display(false, prepared.options.stop);
    return sweep_split(prepared.problem, devices, prepared.options, store, display);
  }();
  print_results(report.sweep.results, flags.common.json, {}, report.splits);
  return end_of_sweep(report.sweep, store.path());
}

ExitCode run_sweep(SweepFlags& flags, const CLI::App& parser) {
  if (names_a_model(flags.problem)) return run_model_sweep(flags, parser);
  if (flags.data.weights.empty()) flags.data.weights = take_filter_name(flags.common);
  if (flags.split.words) return run_split_sweep(flags, parser);
  v1::Database database(flags.common.database_path());
  const v1::Report report = sweep_with_display(flags, database);
  const SweepReport& detail = Access::state(report)->report;
  print_results(detail.results, flags.common.json, detail.rejected);
  return end_of_sweep(detail, database.path());
}

}  // namespace

Command add_sweep_command(CLI::App& app, const std::string& command_line, Coordinator* ranks) {
  const auto flags = std::make_shared<SweepFlags>();
  flags->common.ranks = ranks;
  SweepOptions& options = flags->options;
  options.command = command_line;
  CLI::App* parser =
      app.add_subcommand("sweep", "Tune a problem or a network, and store the results");
  parser
      ->add_option("problem", flags->problem,
                   "A built-in name, a problem file, a T1 file or MODEL.onnx")
      ->required();
  flags->common.add_to(*parser);
  add_profile_flag(*parser, flags->common.profile);
  add_binary_flags(*parser, flags->common);
  parser
      ->add_option("--preset", flags->preset,
                   "A named set of case values and parameters, from the problem")
      ->type_name("NAME");
  flags->data.add_to(*parser);
  flags->split.add_to(*parser, false);
  parser->add_option("--budget", flags->budget, "Trials per case (200), or time in all (90s, 5m)");
  parser->add_option("--strategy", flags->strategy, join(strategy_names()));
  flags->common.add_objective_to(*parser);
  CLI::Option* meter =
      parser
          ->add_option("--meter", flags->meter,
                       "auto (default, or $CLTUNE_METER), none, nvml, rapl, hwmon or battery")
          ->type_name("KIND");
  parser
      ->add_option("--meter-command", flags->meter_command,
                   "A shell command that reads your own meter (default: $CLTUNE_METER_COMMAND)")
      ->type_name("COMMAND")
      ->excludes(meter);
  parser->add_option("--seed", options.seed, "Seed of the search")->check(CLI::NonNegativeNumber);
  parser
      ->add_option("--jobs", options.jobs,
                   "Parallel builds for each device (default: its share of the cores)")
      ->check(CLI::Range(1, 1024));
  parser->add_option("--timeout", flags->timeout, "Limit on one run of a candidate (default: 10s)");
  parser->add_option("--build-timeout", flags->build_timeout,
                     "Limit on one build (default: 2m; 24h for FPGAs)");
  parser->add_option("--heat-check", flags->heat_check,
                     "How often to look for throttling (default: 10s; 3s if embedded), or off");
  parser->add_flag("--retry-failed", options.retry_failed, "Run failed trials again");
  parser->add_flag("--fresh", options.fresh, "Reuse no stored trial");
  parser->add_flag("--audit", options.audit, "Also run pruned configs, and say what pruning cost");
  flags->fpga.add_all_to(*parser);
  return {parser, [flags, parser] { return run_sweep(*flags, *parser); }};
}

}  // namespace cltune::cli
