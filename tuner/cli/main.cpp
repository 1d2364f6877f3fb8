#include <algorithm>
#include <cltune/v1.hpp>
#include <cstdio>

#include "tuner/cli/command.hpp"
#include "tuner/cli/completion.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/cli/interrupts.hpp"
#include "tuner/cluster/coordinator.hpp"
#include "tuner/cluster/rank_server.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::cli {
namespace {

void check_command_name(const CLI::App& app, const std::string& word) {
  const auto is_named = [&](const CLI::App* command) { return command->get_name() == word; };
  if (word.starts_with('-') || !app.get_subcommands(is_named).empty()) return;
  const std::vector<const CLI::App*> listed = listed_commands(app);
  std::vector<std::string> names;
  names.reserve(listed.size());
  for (const CLI::App* command : listed) names.push_back(command->get_name());
  throw InputError("unknown command \"{}\"{}", word, suggest(word, names));
}

ExitCode run_program(const std::vector<std::string>& arguments, Coordinator* ranks) {
  CLI::App app("Tunes OpenCL kernels for each of your devices, and remembers what is fastest.",
               "cltune");
  app.set_version_flag("--version", "cltune " CLTUNE_VERSION);
  app.require_subcommand(1);
  const std::vector<Command> commands{
      add_sweep_command(app, "cltune " + shell_words(arguments), ranks),
      add_init_command(app),
      add_best_command(app),
      add_run_command(app),
      add_infer_command(app),
      add_report_command(app),
      add_export_command(app),
      add_import_command(app),
      add_check_command(app),
      add_compile_command(app),
      add_estimate_command(app),
      add_inspect_command(app),
      add_devices_command(app),
      add_replay_command(app),
      add_list_command(app),
      add_sample_command(app),
      add_completion_command(app),
      add_manual_command(app),
      add_depfile_command(app)};

  if (arguments.empty()) {
    std::fputs(app.help().c_str(), stderr);
    return exit_bad_input;
  }
  if (arguments[0] == kCompleteFlag) {
    print_completions(app, {arguments.begin() + 1, arguments.end()});
    return exit_done;
  }
  check_command_name(app, arguments[0]);
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) {
      throw InputError("{}\nsee \"cltune {}--help\"", error.what(),
                       arguments[0].starts_with('-') ? "" : arguments[0] + " ");
    }
    app.exit(error);
    return exit_done;
  }
  const ExitCode code = std::ranges::find_if(commands, [](const Command& command) {
                          return command.parser->parsed();
                        })->run();
  if (std::fflush(stdout) != 0) throw Error("cannot write the results to standard output");
  return code;
}

ExitCode with_errors_printed(const std::function<ExitCode()>& action) {
  try {
    return action();
  } catch (const InputError& error) {
    print_error(error.what());
    return exit_bad_input;
  } catch (const v1::InputError& error) {
    print_error(error.what());
    return exit_bad_input;
  } catch (const std::bad_alloc&) {
    print_error("the host is out of memory");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return exit_failed;
}

/// Only rank 0 reads the arguments, prints, and has an exit code of its own.
ExitCode run_as_rank(const std::vector<std::string>& arguments, const RankLaunch& launch) {
  if (launch.rank != 0) {
    if (launch.offers_mpi) serve_rank(launch, *catch_interrupts(), print_error);
    return exit_done;
  }
  Coordinator ranks(launch, print_note);
  const ExitCode code = with_errors_printed([&] { return run_program(arguments, &ranks); });
  std::fflush(stdout);
  ranks.dismiss(code);
  return code;
}

ExitCode run_as_launched(const std::vector<std::string>& arguments) {
  if (arguments.empty() || arguments[0] != "sweep") return run_program(arguments, nullptr);
  undo_default_binding();
  const std::optional<RankLaunch> launch = find_launch();
  return launch ? run_as_rank(arguments, *launch) : run_program(arguments, nullptr);
}

}  // namespace
}  // namespace cltune::cli

int main(int argc, char** argv) {
  namespace cli = cltune::cli;
  return cli::with_errors_printed([&] { return cli::run_as_launched({argv + 1, argv + argc}); });
}
