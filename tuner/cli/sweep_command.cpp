#include <csignal>

#include "tuner/cli/command.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/cli/data_flags.hpp"
#include "tuner/cli/fpga_flags.hpp"
#include "tuner/cli/progress_display.hpp"
#include "tuner/cli/result_output.hpp"
#include "tuner/search/strategy.hpp"
#include "tuner/space/catalogue.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/fpga_sweep.hpp"

namespace cltune::cli {
namespace {

struct SweepFlags {
  CommonFlags common;
  FpgaFlags fpga;
  SweepOptions options;
  std::string problem;
  std::string budget;
  std::string timeout;
  std::string build_timeout;
  std::string strategy;
  DataFlags data;
};

/// Set by the first Ctrl-C or SIGTERM. A second ends the process at once.
const std::atomic<bool>* catch_interrupts() {
  static std::atomic<bool> interrupted;
  struct sigaction action {};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
  return &interrupted;
}

SweepOptions options_of(const SweepFlags& flags, const SearchAdvice& advice) {
  SweepOptions options = flags.options;
  options.settings = flags.common.settings();
  options.run_timeout_s = seconds_of("--timeout", flags.timeout);
  options.build_timeout_s = seconds_of("--build-timeout", flags.build_timeout);
  options.time_budget_s = parse_duration(flags.budget);
  if (const auto trials = parse_integer(flags.budget); trials > 0) options.trial_budget = *trials;
  if (!flags.budget.empty() && !options.trial_budget && !options.time_budget_s) {
    throw InputError(
        "--budget takes trials per case, such as 200, or a time, such as 90s or 5m; it was given "
        "\"{}\"",
        flags.budget);
  }
  if (flags.budget.empty()) {
    options.trial_budget = advice.trials;
    options.share_budget = advice.fraction;
    options.time_budget_s = advice.seconds;
  }
  if (!advice.strategy.empty()) options.strategy = advice.strategy;
  if (!flags.strategy.empty()) options.strategy = flags.strategy;
  return options;
}

SweepReport sweep_targets(const Problem& problem, const Targets& targets, SweepOptions options,
                          Store& store, bool yes) {
  ProgressDisplay display(yes, options.stop);
  if (options.time_budget_s && targets.fpga && !targets.devices.empty())
    *options.time_budget_s /= 2;
  SweepReport report = sweep(problem, targets.devices, options, store, display);
  if (!targets.fpga || report.interrupted) return report;
  const SweepReport more = sweep_fpga(problem, *targets.fpga, options, store, display);
  report.results.insert(report.results.end(), more.results.begin(), more.results.end());
  report.failures.insert(report.failures.end(), more.failures.begin(), more.failures.end());
  report.interrupted = more.interrupted;
  return report;
}

ExitCode run_sweep(SweepFlags& flags) {
  Problem problem = load_problem(flags.problem);
  if (flags.data.weights.empty()) flags.data.weights = take_filter_name(flags.common);
  SweepOptions options = options_of(flags, problem.advice);
  flags.data.supply(problem, options.settings);
  check_options(problem, options);
  for (const std::string& note : problem.notes) print_note(note);
  const Targets targets = find_targets(flags.common, flags.fpga);
  if (targets.fpga && problem.supplied.max_error) {
    throw InputError("--max-error measures errors by running each config, so it takes no FPGA");
  }
  // A board that cannot take the problem should be heard of before the devices are tuned.
  if (targets.fpga) (void)fpga_spaces(problem, targets.fpga->target(), options.settings);
  Store store(flags.common.database_path(), Store::Access::write);
  options.stop = catch_interrupts();
  const SweepReport report = sweep_targets(problem, targets, options, store, flags.fpga.yes);
  print_results(report.results, flags.common.json, report.rejected);
  std::fflush(stdout);
  for (const std::string& failure : report.failures) print_error(failure);
  if (report.interrupted) {
    print_note(
        fmt::format("interrupted; finished trials are in {}, and the same command goes on "
                    "from them",
                    store.path().string()));
    return exit_interrupted;
  }
  return report.failures.empty() ? exit_done : exit_failed;
}

}  // namespace

Command add_sweep_command(CLI::App& app, const std::string& command_line) {
  const auto flags = std::make_shared<SweepFlags>();
  SweepOptions& options = flags->options;
  options.command = command_line;
  CLI::App* parser = app.add_subcommand("sweep", "Tune a problem and store the results");
  parser->add_option("problem", flags->problem, "A built-in name, a problem file or a T1 file")
      ->required();
  flags->common.add_to(*parser);
  flags->data.add_to(*parser);
  parser->add_option("--budget", flags->budget, "Trials per case (200), or time in all (90s, 5m)");
  parser->add_option("--strategy", flags->strategy, join(strategy_names()));
  parser->add_option("--seed", options.seed, "Seed of the search")->check(CLI::NonNegativeNumber);
  parser->add_option("--jobs", options.jobs, "Parallel builds (default: one per core)")
      ->check(CLI::Range(1, 1024));
  parser->add_option("--timeout", flags->timeout, "Limit on one run of a candidate (default: 10s)");
  parser->add_option("--build-timeout", flags->build_timeout,
                     "Limit on one build (default: 2m; 24h for FPGAs)");
  parser->add_flag("--retry-failed", options.retry_failed, "Run failed trials again");
  parser->add_flag("--fresh", options.fresh, "Reuse no stored trial");
  parser->add_flag("--audit", options.audit, "Also run pruned configs, and say what pruning cost");
  flags->fpga.add_all_to(*parser);
  return {parser, [flags] { return run_sweep(*flags); }};
}

}  // namespace cltune::cli
