#include <algorithm>
#include <cmath>

#include "tuner/cli/command.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/search/replay.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune::cli {
namespace {

struct ReplayFlags {
  std::string path;
  std::vector<std::string> priors;
  std::optional<std::string> budget;
  ReplayOptions options;
  bool json = false;
};

std::size_t evaluations_in(const std::string& budget) {
  const std::int64_t count = parse_integer(budget).value_or(0);
  if (count < 1) {
    throw InputError("--budget {}: replay takes a number of evaluations, such as 100", budget);
  }
  return static_cast<std::size_t>(count);
}

/// A second measurement among the parameters would tell the search about rows that it has not
/// asked for.
void note_unlikely_parameters(const RecordedSpace& space) {
  constexpr std::size_t kFewRows = 20;
  if (space.axes.size() < 2 || space.configs.size() < kFewRows) return;
  for (const Axis& axis : space.axes) {
    if (axis.values.size() * 2 <= space.configs.size()) continue;
    print_note(fmt::format("{}: {} has {} values in {} rows; remove it if it is not a parameter",
                           space.file, axis.name, axis.values.size(), space.configs.size()));
  }
}

std::vector<Prior> read_replay_priors(const ReplayFlags& flags, const RecordedSpace& space) {
  std::vector<Prior> priors;
  for (const std::string& path : flags.priors) {
    Prior prior = prior_from(read_recorded_space(path), space);
    if (prior.configs.empty()) {
      print_note(
          fmt::format("{} is ignored: each row has a value that {} lacks", path, space.file));
    } else {
      priors.push_back(std::move(prior));
    }
  }
  return priors;
}

std::size_t failed_rows_of(const RecordedSpace& space) {
  return static_cast<std::size_t>(std::ranges::count(space.times, std::optional<double>()));
}

Json replay_as_json(const RecordedSpace& space, const ReplayOptions& options,
                    const ReplayResult& result) {
  const double evaluations = result.mean_evaluations;
  const bool whole = evaluations == std::floor(evaluations);
  return {{"fraction_of_optimum", result.mean_fraction},
          {"evaluations", whole ? Json(static_cast<std::int64_t>(evaluations)) : Json(evaluations)},
          {"seeds", options.seeds},
          {"strategy", options.strategy},
          {"standard_error", json_or_null(result.standard_error)},
          {"worst_fraction", result.worst_fraction},
          {"configs", space.configs.size()},
          {"failed_configs", failed_rows_of(space)},
          {"optimum_ms", space.optimum()},
          {"curve", result.curve}};
}

void print_replay(const RecordedSpace& space, const ReplayOptions& options,
                  const ReplayResult& result) {
  fmt::print("{}: {} ({} failed) of {}; the optimum takes {} ms\n", printable(space.file),
             count_of(space.configs.size(), "config"), failed_rows_of(space),
             count_of(space.axes.size(), "parameter"), format_figure(space.optimum()));
  Table table({">evaluations", ">fraction of optimum"});
  const auto add_row = [&](std::size_t count) {
    table.add_row({std::to_string(count), fmt::format("{:.3f}", result.curve[count - 1])});
  };
  for (std::size_t count = 25; count < result.curve.size(); count *= 2) add_row(count);
  add_row(result.curve.size());
  table.print("  ");
  fmt::print("{}: {:.3f} of the optimum in {:.0f} evaluations", options.strategy,
             result.mean_fraction, result.mean_evaluations);
  if (result.standard_error) {
    fmt::print(" (mean of {} seeds, standard error {:.3f}, worst {:.3f})", options.seeds,
               *result.standard_error, result.worst_fraction);
  }
  fmt::print("\n");
}

ExitCode run_replay(const ReplayFlags& flags) {
  ReplayOptions options = flags.options;
  check_strategy_name(options.strategy);
  if (flags.budget) options.budget = evaluations_in(*flags.budget);
  const RecordedSpace space = read_recorded_space(flags.path);
  note_unlikely_parameters(space);
  const ReplayResult result = replay(space, read_replay_priors(flags, space), options);
  if (flags.json) {
    print_json(replay_as_json(space, options, result));
  } else {
    print_replay(space, options, result);
  }
  return exit_done;
}

}  // namespace

Command add_replay_command(CLI::App& app) {
  const auto flags = std::make_shared<ReplayFlags>();
  ReplayOptions& options = flags->options;
  CLI::App* parser = app.add_subcommand("replay", "Run a search on a recorded space");
  parser->add_option("file", flags->path, "A CSV file: the parameters, time_ms and status")
      ->required();
  parser->add_option("--strategy", options.strategy, join(strategy_names()));
  parser->add_option("--budget", flags->budget,
                     fmt::format("Evaluations per seed (default: auto and exhaustive decide; {} "
                                 "for the others)",
                                 kDefaultReplayBudget));
  parser->add_option("--seeds", options.seeds, "Runs to take the mean of (default: 20)")
      ->check(CLI::Range(1, 100'000));
  parser->add_option("--seed", options.first_seed, "Seed of the first run (default: 0)")
      ->check(CLI::NonNegativeNumber);
  parser->add_option("--prior", flags->priors, "The same kernel, recorded elsewhere; repeatable")
      ->allow_extra_args(false);
  parser->add_option("--jobs", options.jobs, "Evaluations in flight (default: 1)")
      ->check(CLI::Range(1, 1024));
  parser->add_flag("--json", flags->json, "Print one JSON document");
  return {parser, [flags] { return run_replay(*flags); }};
}

}  // namespace cltune::cli
