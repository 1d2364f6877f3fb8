#include <fmt/core.h>

#include "tuner/cli/command.hpp"
#include "tuner/cli/completion.hpp"
#include "tuner/support/text.hpp"

namespace cltune::cli {
namespace {

constexpr std::string_view kManualEnd = R"(.SH EXIT STATUS
0 done, 1 the work failed, 2 bad usage or input, 130 interrupted.
.SH ENVIRONMENT
.TP
.B CLTUNE_DB
The database. Without it, cltune/results.db under $XDG_DATA_HOME or ~/.local/share.
.TP
.B CLTUNE_WORKER
The program that builds and runs candidates. Without it, cltune\-worker beside cltune.
.SH EXAMPLES
.nf
cltune sweep conv2d \-\-filter 5 \-\-budget 30s
cltune best
cltune export conv2d \-o conv2d_tuned.h
.fi
.SH SEE ALSO
The pages in share/doc/cltune, and the examples in share/cltune, under the prefix of the installation.
)";

/// Text that roff prints as it is, also at the start of a line.
std::string roff_text(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    if (c == '\\') {
      escaped += "\\e";
    } else if (c == '-') {
      escaped += "\\-";
    } else if (c == '\'') {
      escaped += "\\(aq";
    } else {
      escaped += c == '\n' ? ' ' : c;
    }
  }
  return escaped;
}

std::string roff_heading(const CLI::Option& option) {
  if (!option.nonpositional()) return "\\fI" + roff_text(to_upper(option.get_name())) + "\\fR";
  std::vector<std::string> names;
  for (const std::string& name : option.get_snames()) names.push_back(roff_text("-" + name));
  for (const std::string& name : option.get_lnames()) names.push_back(roff_text("--" + name));
  std::string heading = "\\fB" + join(names) + "\\fR";
  if (option.get_items_expected_max() == 0) return heading;
  const std::string type = option.get_type_name();
  return heading + " \\fI" + roff_text(type.substr(0, type.find(':'))) + "\\fR";
}

void print_manual_section(const CLI::App& command) {
  const std::vector<const CLI::Option*> options = command.get_options([&](const auto* option) {
    return option != command.get_help_ptr() && !option->get_group().empty();
  });
  std::string usage = "cltune " + roff_text(command.get_name());
  for (const CLI::Option* option : options) {
    if (!option->get_positional()) continue;
    const std::string operand =
        roff_text(to_upper(option->get_name(true))) + (option->get_expected_max() > 1 ? "..." : "");
    usage += option->get_required() ? " " + operand : " [" + operand + "]";
  }
  fmt::print(".SS {}\n{}.\n", usage, roff_text(command.get_description()));
  for (const CLI::Option* option : options) {
    fmt::print(".TP\n{}{}\n{}\n", roff_heading(*option),
               option->get_required() && !option->get_positional() ? " (required)" : "",
               roff_text(option->get_description()));
  }
}

ExitCode print_manual(const CLI::App& app) {
  fmt::print(
      ".TH CLTUNE 1 \"\" \"cltune {}\"\n.nh\n.ad l\n"
      ".SH NAME\ncltune \\- an auto-tuner for OpenCL kernels\n"
      ".SH SYNOPSIS\n\\fBcltune\\fR \\fICOMMAND\\fR [\\fIARGUMENTS\\fR]\n.br\n"
      "\\fBcltune\\fR [\\fICOMMAND\\fR] \\fB\\-\\-help\\fR\n.br\n\\fBcltune \\-\\-version\\fR\n"
      ".SH DESCRIPTION\n{}\nResults go to standard output, and progress to standard error.\n"
      ".SH COMMANDS\n",
      CLTUNE_VERSION, roff_text(app.get_description()));
  for (const CLI::App* command : listed_commands(app)) print_manual_section(*command);
  fmt::print("{}", kManualEnd);
  return exit_done;
}

}  // namespace

Command add_manual_command(CLI::App& app) {
  return {app.add_subcommand("manual", "Print the man page, for \"man -l -\""),
          [&app] { return print_manual(app); }};
}

}  // namespace cltune::cli
