#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>

#include "tuner/cli/command.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/fpga/report.hpp"
#include "tuner/support/json.hpp"

namespace cltune::cli {
namespace {

struct InspectFlags {
  std::string path;
  bool json = false;
};

bool has_figures(const Report& report) {
  return report.kind != Report::Kind::placeholder && report.kind != Report::Kind::failed;
}

std::vector<std::string> notes_on(const Report& report) {
  std::vector<std::string> notes;
  if (report.dsps_in_doubt) {
    notes.emplace_back("v++ can say 0 DSPs here for a design that has some; see its csynth.rpt");
  }
  if (report.packed_dsps > 0) {
    notes.push_back(fmt::format("fractional DSPs take another {} blocks", report.packed_dsps));
  }
  return notes;
}

Json report_as_json(const std::string& file, const Report& report) {
  const auto text_or_null = [](const std::string& text) {
    return text.empty() ? Json() : Json(text);
  };
  Json resources;
  for (const FpgaFigure& resource : kFpgaResources) {
    const std::optional<double>& amount = report.figures.*resource.member;
    const bool whole = amount && *amount == std::floor(*amount) && *amount < 1e15;
    resources[std::string(resource.name)] =
        whole ? Json(static_cast<std::int64_t>(*amount)) : json_or_null(amount);
  }
  resources["fmax_mhz"] = json_or_null(report.figures.fmax_mhz);
  resources["clock_mhz"] = json_or_null(report.clock_mhz);
  resources["logic_unit"] = text_or_null(report.logic_unit);
  resources["source"] = "compiler";
  return {{"resources", resources},
          {"kind", name_of(report.kind)},
          {"format", report.format},
          {"file", file},
          {"failure", report.failure ? Json(name_of(*report.failure)) : Json()},
          {"exhausted_resource", text_or_null(report.exhausted_resource)},
          {"message", text_or_null(report.message)},
          {"notes", notes_on(report)}};
}

/// Why a placeholder or a failed compile's log has no figures.
std::string lack_of_figures(const Report& report) {
  if (!report.failure) return "no results yet: " + report.message;
  static constexpr std::array kCauses{"the design does not fit", "timing or routing failed",
                                      "the compiler reported an error",
                                      "this machine lacks a licence, disk space or memory"};
  return fmt::format(
      "the compile failed: {}{}\n{}", kCauses.at(static_cast<std::size_t>(*report.failure)),
      report.exhausted_resource.empty() ? "" : " (" + report.exhausted_resource + ")",
      report.message);
}

void print_report(const std::string& file, const Report& report) {
  fmt::print("{}: {} ({})\n", printable(file), name_of(report.kind), report.format);
  const bool percent = report.logic_unit == "percent";
  const auto print_line = [](const char* name, std::optional<double> value,
                             const std::string& unit) {
    if (value) fmt::print("  {:<12}{}{}\n", name, *value, unit);
  };
  const std::string ram_unit = report.ram_in_tiles          ? " of 36 Kb"
                               : report.logic_unit == "LUT" ? " of 18 Kb"
                                                            : "";
  print_line("logic", report.figures.logic, percent ? "%" : " " + report.logic_unit + "s");
  print_line("registers", report.figures.registers, percent ? "%" : "");
  print_line("RAM blocks", report.figures.ram_blocks, percent ? "%" : ram_unit);
  print_line("DSPs", report.figures.dsps, percent ? "%" : "");
  print_line("fmax", report.figures.fmax_mhz, " MHz");
  print_line("clock", report.clock_mhz, " MHz");
  for (const std::string& note : notes_on(report)) fmt::print("  {:<12}{}\n", "note", note);
  std::fflush(stdout);
}

ExitCode inspect_file(const InspectFlags& flags) {
  const Report report = read_report(flags.path);
  if (flags.json) {
    print_json(report_as_json(flags.path, report));
  } else {
    print_report(flags.path, report);
  }
  if (has_figures(report)) return exit_done;
  print_error(lack_of_figures(report));
  return exit_failed;
}

std::vector<std::string> possible_reports_in(const std::string& folder) {
  namespace fs = std::filesystem;
  std::vector<std::string> files;
  std::error_code error;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied,
                                         error);
  for (; !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    std::error_code ignored;
    if (entry->is_regular_file(ignored) && entry->file_size(ignored) <= kMaxReportBytes) {
      files.push_back(entry->path().string());
    }
  }
  if (error) throw InputError("cannot list {}: {}", folder, error.message());
  std::ranges::sort(files);
  return files;
}

ExitCode inspect_folder(const InspectFlags& flags) {
  Json reports = Json::array();
  bool any_damaged = false;
  bool any_failed = false;
  bool any_figures = false;
  for (const std::string& file : possible_reports_in(flags.path)) {
    try {
      const Report report = read_report(file);
      reports.push_back(report_as_json(file, report));
      if (!flags.json) print_report(file, report);
      if (!has_figures(report)) print_note(file + ": " + lack_of_figures(report));
      any_failed = any_failed || report.kind == Report::Kind::failed;
      any_figures = any_figures || has_figures(report);
    } catch (const UnknownReport&) {
      // Most of what a compiler leaves behind is not a report.
    } catch (const InputError& error) {
      print_error(error.what());
      any_damaged = true;
    }
  }
  if (reports.empty()) throw InputError("{} holds no readable FPGA report", flags.path);
  if (flags.json) print_json({{"reports", reports}});
  if (any_damaged) return exit_bad_input;
  return any_figures && !any_failed ? exit_done : exit_failed;
}

}  // namespace

Command add_inspect_command(CLI::App& app) {
  const auto flags = std::make_shared<InspectFlags>();
  CLI::App* parser = app.add_subcommand("inspect", "Show what an FPGA compiler's report says");
  parser->add_option("report", flags->path, "A report, a log, or a compiler's output folder")
      ->required();
  parser->add_flag("--json", flags->json, "Print one JSON document");
  return {parser, [flags] {
            std::error_code ignored;
            return std::filesystem::is_directory(flags->path, ignored) ? inspect_folder(*flags)
                                                                       : inspect_file(*flags);
          }};
}

}  // namespace cltune::cli
