#include <algorithm>
#include <array>
#include <cstdio>

#include "results/t4.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/cli/stored_winners.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/device_selection.hpp"

namespace cltune::cli {
namespace {

struct ExportFlags {
  CommonFlags common;
  std::string problem;
  std::string output;
  std::string format;
  std::string study;
};

struct Exported {
  std::string bytes;
  std::size_t trials = 0;
};

/// The flags that select the study and none of the other results.
std::string flags_for(const Study& study, const std::vector<Result>& results) {
  constexpr std::size_t kKeyDigits = 12;
  std::vector<std::string> words;
  std::vector<const Study*> rivals;
  rivals.reserve(results.size());
  for (const Result& result : results) rivals.push_back(&result.study);
  const auto is_elsewhere = [&](const Study* other) {
    return !names_target(study.target.name, other->target);
  };
  // --device splits its value at commas, and takes a small number as an index.
  const bool can_be_named =
      study.target.name.find(',') == std::string::npos && !is_device_index(study.target.name);
  if (can_be_named && std::erase_if(rivals, is_elsewhere) > 0) {
    words.insert(words.end(), {"--device", study.target.name});
  }
  for (const NamedValue& value : study.the_case) {
    const auto differs = [&](const Study* other) {
      return std::ranges::count(other->the_case, value) == 0;
    };
    if (std::erase_if(rivals, differs) > 0) words.insert(words.end(), {"--set", describe({value})});
  }
  if (rivals.size() > 1) words.insert(words.end(), {"--study", study.key.substr(0, kKeyDigits)});
  return shell_words(words);
}

const Study& only_study(const std::vector<Result>& results, std::string_view format) {
  constexpr std::size_t kMostListed = 20;
  if (results.size() == 1) return results.front().study;
  std::string choices;
  for (std::size_t i = 0; i < std::min(results.size(), kMostListed); ++i) {
    const Study& study = results[i].study;
    choices += "\n" + flags_for(study, results);
    if (!study.imported_from.empty()) choices += "  # " + describe_import(study);
  }
  throw InputError(
      "a {} file holds one case on one device, and {} match; narrow them with one of:{}{}", format,
      results.size(), choices, results.size() > kMostListed ? "\n..." : "");
}

Exported export_t4(const Store& store, const std::vector<Result>& results) {
  const StudyRecord record = store.record_of(only_study(results, "T4"));
  return {write_t4(record), record.trials.size()};
}

struct ExportFormat {
  std::string_view name;
  /// Is given one result at least.
  Exported (*write)(const Store& store, const std::vector<Result>& results);
};

constexpr auto kExportFormats = std::to_array<ExportFormat>({{"t4", export_t4}});

std::vector<std::string> export_format_names() {
  std::vector<std::string> names;
  names.reserve(kExportFormats.size());
  for (const ExportFormat& format : kExportFormats) names.emplace_back(format.name);
  return names;
}

ExitCode run_export(const ExportFlags& flags) {
  const auto* format =
      std::ranges::find(kExportFormats, to_lower(flags.format), &ExportFormat::name);
  if (format == kExportFormats.end()) {
    throw InputError("unknown format \"{}\"{}", flags.format,
                     suggest(flags.format, export_format_names()));
  }
  const Store store(flags.common.database_path(), Store::Access::read);
  if (std::error_code ignored; std::filesystem::equivalent(flags.output, store.path(), ignored)) {
    throw InputError("{} is the database; give -o another file", flags.output);
  }
  Winners winners = stored_winners(store, flags.problem, flags.common);
  std::erase_if(winners.current,
                [&](const Result& result) { return !result.study.key.starts_with(flags.study); });
  if (winners.current.empty()) {
    throw Error("{} holds no such result of {}{}; \"cltune sweep\" makes some",
                store.path().string(), flags.problem,
                winners.stale > 0 ? ", only some whose kernel, problem or driver has changed" : "");
  }
  const Exported exported = format->write(store, winners.current);
  if (flags.output == "-") {
    if (std::fwrite(exported.bytes.data(), 1, exported.bytes.size(), stdout) !=
        exported.bytes.size()) {
      throw Error("cannot write the results to standard output");
    }
    return exit_done;
  }
  write_file(flags.output, exported.bytes);
  if (flags.common.json) {
    print_json({{"output", flags.output}, {"format", format->name}, {"trials", exported.trials}});
  } else {
    fmt::print("{}: {}\n", printable(flags.output), count_of(exported.trials, "trial"));
  }
  return exit_done;
}

}  // namespace

Command add_export_command(CLI::App& app) {
  const auto flags = std::make_shared<ExportFlags>();
  CLI::App* parser = app.add_subcommand("export", "Write stored results for other programs");
  parser->add_option("problem", flags->problem, "A problem's name or file")->required();
  parser->add_option("-o,--output", flags->output, "The file to write, or - for standard output")
      ->type_name("FILE")
      ->required();
  parser->add_option("--format", flags->format, join(export_format_names()))->required();
  parser
      ->add_option("--study", flags->study,
                   "The start of a study's key, where no other flag tells two apart")
      ->type_name("KEY");
  flags->common.add_to(*parser);
  return {parser, [flags] { return run_export(*flags); }};
}

}  // namespace cltune::cli
