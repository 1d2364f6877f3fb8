#include <cstdio>

#include "reports/report_csv.hpp"
#include "reports/report_html.hpp"
#include "reports/report_markdown.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/cli/device_flags.hpp"
#include "tuner/cli/model_selection.hpp"
#include "tuner/cli/stored_winners.hpp"
#include "tuner/network/model_match.hpp"
#include "tuner/space/catalogue.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/report.hpp"

namespace cltune::cli {
namespace {

struct ReportFlags {
  CommonFlags common;
  std::vector<std::string> databases;
  std::string problem;
  std::string output;
  std::string format;
  std::optional<std::string> against;
  std::vector<std::string> notes;
};

std::string report_format(const ReportFlags& flags) {
  const std::vector<std::string> formats{"html", "md", "csv", "json"};
  const std::string extension = std::filesystem::path(flags.output).extension().string();
  std::string format =
      to_lower(flags.format.empty() && !extension.empty() ? extension.substr(1) : flags.format);
  if (format == "htm") return "html";
  if (format == "markdown") return "md";
  if (std::ranges::count(formats, format) > 0) return format;
  if (!flags.format.empty()) {
    throw InputError("unknown format \"{}\"{}", flags.format, suggest(flags.format, formats));
  }
  throw InputError(
      "the name {} tells no format; end it in .html, .md, .csv or .json, or give --format",
      flags.output);
}

ReportOptions report_options(const ReportFlags& flags) {
  ReportOptions options{{flags.databases.begin(), flags.databases.end()},
                        winner_query_of(flags.problem, flags.common),
                        flags.against};
  if (names_a_model(flags.problem)) {
    options.model = std::filesystem::path(flags.problem).filename();
    options.is_of_model = ModelMatch(flags.problem);
  }
  if (options.databases.empty()) options.databases.push_back(flags.common.database_path());
  return options;
}

void print_report_summary(const ReportFlags& flags, const std::string& format, const Json& document,
                          const std::vector<std::string>& files) {
  constexpr std::size_t kMostHeadlines = 8;
  const std::size_t results = document.at("results").size();
  if (flags.common.json) {
    print_json({{"output", flags.output},
                {"format", format},
                {"results", results},
                {"networks", document.at("networks").size()},
                {"files", files},
                {"notes", document.at("notes")}});
    return;
  }
  for (const Json& network : document.at("networks")) {
    fmt::print("{}: {}\n", printable(network.at("label").get<std::string>()),
               printable(network.at("headline").get<std::string>()));
  }
  const std::size_t networks = document.at("networks").size();
  const Json& comparisons = document.at("comparisons");
  for (std::size_t i = 0; i < std::min(comparisons.size(), kMostHeadlines); ++i) {
    const auto text = [&](const char* name) {
      return printable(comparisons[i].at(name).get<std::string>());
    };
    fmt::print("{}: {}\n", trim(text("problem") + " " + text("label")), text("headline"));
  }
  fmt::print(
      "{}: {}{} on {}{}\n", printable(flags.output), count_of(results, "result"),
      networks > 0 ? " and " + count_of(networks, "network") : "",
      count_of(document.at("devices").size(), "device"),
      files.size() > 1 ? ", with " + count_of(files.size() - 1, "chart") + " beside it" : "");
}

ExitCode run_report(const ReportFlags& flags) {
  const std::string format = report_format(flags);
  const std::filesystem::path output = flags.output;
  const bool is_printed = flags.output == "-";
  ReportSources sources(report_options(flags));
  if (!is_printed) {
    sources.check_output(output);
    protect_users_source(output);
  }
  sources.input().version = CLTUNE_VERSION;
  Json document = report_document(
      sources.input(), format == "csv" ? ReportExtent::all_winners : ReportExtent::bounded);
  for (const Json& note : document.at("notes")) print_note(note.get<std::string>());
  for (const std::string& note : flags.notes) document.at("notes").push_back(note);

  MarkdownReport report;
  if (format == "md") {
    report = report_markdown(document, is_printed ? "" : output.stem().string());
  } else {
    report.text = format == "html"  ? report_html(document)
                  : format == "csv" ? report_csv(document)
                                    : to_text(document) + "\n";
  }
  if (is_printed) {
    if (std::fwrite(report.text.data(), 1, report.text.size(), stdout) != report.text.size()) {
      throw Error("cannot write the report to standard output");
    }
    return exit_done;
  }
  std::vector<std::string> files{flags.output};
  files.reserve(1 + report.charts.size());
  for (const auto& [name, text] : report.charts) {
    write_file(files.emplace_back(output.parent_path() / name), text);
  }
  // Last, so that it never names a chart that could not be written.
  write_file(output, report.text);
  print_report_summary(flags, format, document, files);
  return exit_done;
}

}  // namespace

Command add_report_command(CLI::App& app) {
  const auto flags = std::make_shared<ReportFlags>();
  CLI::App* parser = app.add_subcommand("report", "Compare platforms, in a page to send to others");
  parser->add_option("problem,--problem", flags->problem,
                     "A problem's name or file, or MODEL.onnx (default: all)");
  parser->add_option("-o,--output", flags->output, "The file to write, or - for standard output")
      ->type_name("FILE")
      ->required();
  parser->add_option("--format", flags->format,
                     "html, md, csv or json (default: by the file's extension)");
  parser->add_option("--against", flags->against, "Earlier results, to show what has changed")
      ->type_name("FILE");
  parser
      ->add_option("--note", flags->notes, "A remark of yours, shown under the answer; repeatable")
      ->type_name("TEXT")
      ->allow_extra_args(false);
  flags->common.add_to(*parser);
  add_profile_flag(*parser, flags->common.profile);
  parser->remove_option(parser->get_option("--db"));
  parser
      ->add_option("--db", flags->databases,
                   "A database, a results file or shipped; repeatable (default: your database)")
      ->type_name("FILE")
      ->allow_extra_args(false);
  return {parser, [flags] { return run_report(*flags); }};
}

}  // namespace cltune::cli
