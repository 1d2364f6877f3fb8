#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>

namespace cltune {
class Coordinator;
}

namespace cltune::cli {

enum ExitCode { exit_done = 0, exit_failed = 1, exit_bad_input = 2, exit_interrupted = 130 };

/// A subcommand's flags, and what to do once they are parsed.
struct Command {
  CLI::App* parser;
  std::function<ExitCode()> run;
};

Command add_devices_command(CLI::App& app);
Command add_list_command(CLI::App& app);
Command add_init_command(CLI::App& app);
/// `ranks` is null unless there are several.
Command add_sweep_command(CLI::App& app, const std::string& command_line, Coordinator* ranks);
Command add_best_command(CLI::App& app);
Command add_run_command(CLI::App& app);
Command add_infer_command(CLI::App& app);
Command add_export_command(CLI::App& app);
Command add_report_command(CLI::App& app);
Command add_import_command(CLI::App& app);
Command add_check_command(CLI::App& app);
Command add_compile_command(CLI::App& app);
Command add_estimate_command(CLI::App& app);
Command add_inspect_command(CLI::App& app);
Command add_replay_command(CLI::App& app);
Command add_sample_command(CLI::App& app);
Command add_completion_command(CLI::App& app);
Command add_manual_command(CLI::App& app);
Command add_depfile_command(CLI::App& app);

}  // namespace cltune::cli
