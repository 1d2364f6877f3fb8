#include <cmath>

#include "tuner/cli/command.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/cli/device_flags.hpp"
#include "tuner/cli/model_selection.hpp"
#include "tuner/cli/stored_winners.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/check.hpp"

namespace cltune::cli {
namespace {

struct CheckFlags {
  CommonFlags common;
  std::string problem;
  std::string tolerance;
  std::string drift;
  std::string timeout;
  std::string build_timeout;
};

struct CheckNotes : SweepObserver {
  void on_note(const std::string& text) override { print_note(text); }
};

/// A bare 10 might be meant as 10% or as ten times, so it is refused.
std::optional<double> share_in_flag(std::string_view flag, std::string_view text) {
  if (text.empty()) return std::nullopt;
  const bool is_percent = text.ends_with('%');
  const double number = parse_real(trim(text.substr(0, text.size() - is_percent))).value_or(-1);
  if (!std::isfinite(number) || number < 0 || (!is_percent && number > 1)) {
    throw InputError("{} takes a share such as 10% or 0.1; it was given \"{}\"", flag, text);
  }
  return is_percent ? number / 100 : number;
}

Json checked_json(const CheckedWinner& winner) {
  const Result& stored = winner.stored;
  const Target& target = stored.study.target;
  const std::optional<CheckTiming>& timing = winner.timing;
  return {{"problem", stored.study.problem},
          {"device", target.name},
          {"device_type", target.type},
          {"driver", winner.target ? Json(winner.target->driver) : Json()},
          {"stored_driver", target.driver},
          {"case", json_of(stored.study.the_case)},
          {"config", json_of(stored.winner->config)},
          {"objective", name_of(stored.objective)},
          {"status", name_of(winner.status)},
          {"message", winner.message.empty() ? Json() : Json(winner.message)},
          {"edited", winner.is_edited},
          {"time_ms", timing ? Json(timing->time_ms) : Json()},
          {"time_ci_ms", timing ? Json{timing->interval.low, timing->interval.high} : Json()},
          {"stored_time_ms", json_or_null(stored.time_ms)},
          {"slowdown", json_or_null(winner.slowdown())},
          {"baseline_ms", timing ? json_or_null(timing->baseline_ms) : Json()},
          {"stored_baseline_ms", json_or_null(stored.baseline_ms)},
          {"baseline_slowdown", json_or_null(winner.baseline_slowdown())},
          {"attempts", winner.attempts},
          {"imported_from",
           stored.study.imported_from.empty() ? Json() : Json(stored.study.imported_from)}};
}

std::vector<std::string> remarks_on(const CheckedWinner& winner) {
  const Study& study = winner.stored.study;
  std::vector<std::string> remarks;
  if (study.is_shipped()) remarks.emplace_back("the stored winner is shipped with cltune");
  if (winner.is_edited) remarks.emplace_back("checked the edited problem with the stored config");
  if (winner.target && winner.target->driver != study.target.driver) {
    remarks.push_back(
        fmt::format("the driver was {} and is now {}", study.target.driver, winner.target->driver));
  }
  if (winner.status == CheckStatus::drifted) {
    remarks.emplace_back("the baseline is slower too, so the machine is taken to be; see --drift");
  }
  if (winner.status == CheckStatus::all_slower) remarks.emplace_back("the baseline is slower too");
  if (!winner.message.empty()) {
    remarks.push_back((winner.status == CheckStatus::skipped ? "skipped: " : "") + winner.message);
  }
  return remarks;
}

void print_check_table(const CheckReport& report) {
  const auto change = [](std::optional<double> slowdown) {
    return slowdown ? fmt::format("{:+.0f}%", 100 * (*slowdown - 1)) : "-";
  };
  Table table(
      {"problem", "case", "device", ">stored ms", ">now ms", ">change", ">baseline's", "status"});
  for (const CheckedWinner& winner : report.winners) {
    const Study& study = winner.stored.study;
    table.add_row(
        {study.problem, describe_values(study.the_case), study.target.name,
         format_figure(winner.stored.time_ms),
         winner.timing ? format_figure(winner.timing->time_ms) : "-", change(winner.slowdown()),
         change(winner.baseline_slowdown()),
         winner.has_failed() ? to_upper(name_of(winner.status)) : name_of(winner.status)});
  }
  if (!report.winners.empty()) table.print();
}

ExitCode run_check(const CheckFlags& flags) {
  refuse_model(flags.problem, "check");
  CheckOptions options{winner_query_of(flags.problem, flags.common)};
  options.drift = share_in_flag("--drift", flags.drift);
  options.tolerance = share_in_flag("--tolerance", flags.tolerance).value_or(options.tolerance);
  Timeouts& timeouts = options.timeouts;
  timeouts = {seconds_of("--timeout", flags.timeout).value_or(timeouts.run_s),
              seconds_of("--build-timeout", flags.build_timeout).value_or(timeouts.build_s)};
  const Store store(flags.common.database_path(), Store::Access::read);
  CheckNotes observer;
  const CheckReport report = check_winners(
      store,
      as_flagged(
          find_devices_for(flags.common.device_words()),
          {.binaries = flags.common.binaries, .offline_compiler = flags.common.offline_compiler}),
      options, observer);

  if (const std::string lacking = describe_lacking_winners(store, options.query); !lacking.empty())
    print_note(lacking);
  if (options.query.objective != Objective::time && report.checked() > 0) {
    print_note("the winners' outputs and times are checked; their energy is not measured again");
  }

  Json results = Json::array();
  for (const CheckedWinner& winner : report.winners) {
    results.push_back(checked_json(winner));
    const Study& study = winner.stored.study;
    if (const std::vector<std::string> remarks = remarks_on(winner); !remarks.empty()) {
      print_note(fmt::format("{} {} on {}: {}", study.problem, describe_values(study.the_case),
                             study.target.name, join(remarks, "; ")));
    }
  }
  if (flags.common.json) {
    print_json({{"passed", report.has_passed()},
                {"checked", report.checked()},
                {"failed", report.failed()},
                {"results", results}});
  } else {
    print_check_table(report);
  }
  std::fflush(stdout);
  if (report.checked() == 0) {
    throw Error("nothing was checked: {} holds no such winner that can run here",
                store.path().string());
  }
  if (report.failed() > 0) {
    throw Error("{} of {} failed the check", report.failed(), count_of(report.checked(), "winner"));
  }
  return exit_done;
}

}  // namespace

Command add_check_command(CLI::App& app) {
  const auto flags = std::make_shared<CheckFlags>();
  CLI::App* parser = app.add_subcommand("check", "Verify and time the stored winners again");
  parser->add_option("problem", flags->problem, "A problem's name or file (default: all)");
  flags->common.add_to(*parser);
  add_profile_flag(*parser, flags->common.profile);
  add_binary_flags(*parser, flags->common);
  flags->common.add_objective_to(*parser);
  parser->add_option("--tolerance", flags->tolerance, "The slowdown that passes (default: 10%)");
  parser->add_option(
      "--drift", flags->drift,
      "The same if the baseline shares it and nothing changed (default: 50% on CPUs)");
  parser->add_option("--timeout", flags->timeout, "Limit on one run (default: 10s)");
  parser->add_option("--build-timeout", flags->build_timeout, "Limit on one build (default: 2m)");
  return {parser, [flags] { return run_check(*flags); }};
}

}  // namespace cltune::cli
