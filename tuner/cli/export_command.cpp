#include <algorithm>
#include <cstdio>

#include "results/t4.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/cli/device_flags.hpp"
#include "tuner/cli/model_selection.hpp"
#include "tuner/cli/stored_winners.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/device_selection.hpp"
#include "tuner/sweep/export.hpp"

namespace cltune::cli {
namespace {

struct ExportFlags {
  CommonFlags common;
  std::string problem;
  std::string output;
  std::string format;
  std::string study;
  std::string trials;
  std::vector<std::string> required;
  std::string prefix;
  bool parameters_only = false;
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

const Study& only_study(const std::vector<Result>& results) {
  constexpr std::size_t kMostListed = 20;
  if (results.size() == 1) return results.front().study;
  std::string choices;
  for (std::size_t i = 0; i < std::min(results.size(), kMostListed); ++i) {
    const Study& study = results[i].study;
    choices += "\n" + flags_for(study, results);
    if (!study.imported_from.empty()) choices += "  # " + describe_import(study);
  }
  throw InputError(
      "a T4 file holds one case on one device, and {} match; narrow them with one of:{}{}",
      results.size(), choices, results.size() > kMostListed ? "\n..." : "");
}

StudyRecord record_for_t4(const Store& store, const ExportFlags& flags) {
  Winners winners = stored_winners(store, flags.problem, flags.common);
  std::erase_if(winners.current,
                [&](const Result& result) { return !result.study.key.starts_with(flags.study); });
  if (winners.current.empty()) {
    const std::string lacking =
        describe_lacking_winners(store, winner_query_of(flags.problem, flags.common));
    if (!lacking.empty()) throw Error(lacking);
    throw Error("{} holds no such result of {}{}; \"cltune sweep\" makes some",
                store.path().string(), flags.problem,
                winners.stale > 0 ? ", only some whose kernel, problem or driver has changed" : "");
  }
  return store.record_of(only_study(winners.current), flags.common.objective());
}

void check_export_flags(const ExportFlags& flags, ExportFormat format) {
  const auto refuse = [&](bool is_misplaced, std::string_view flag) {
    if (is_misplaced) throw InputError("{} does not go with the format {}", flag, name_of(format));
  };
  refuse(!flags.prefix.empty() && format != ExportFormat::header, "--prefix");
  refuse(flags.parameters_only && format != ExportFormat::header, "--parameters-only");
  const bool has_launches = format == ExportFormat::header && !flags.parameters_only;
  if (!has_launches && !(flags.common.binaries + flags.common.offline_compiler).empty()) {
    throw InputError("binaries go only with a header that has its launch code");
  }
  refuse(!flags.trials.empty() && format != ExportFormat::json, "--trials");
  refuse(!flags.study.empty() && format != ExportFormat::t4, "--study");
  refuse(!flags.required.empty() && format == ExportFormat::t4, "--require");
  if (std::error_code ignored; std::filesystem::equivalent(flags.output, flags.problem, ignored)) {
    throw InputError("{} is the problem file; give -o another file", flags.output);
  }
}

std::size_t most_trials_of(const std::string& text) {
  if (to_lower(text) == "all") return SIZE_MAX;
  const std::int64_t count = text.empty() ? 0 : parse_integer(text).value_or(-1);
  if (count < 0) throw InputError("--trials takes a number or all; it was given \"{}\"", text);
  return count;
}

Export export_winners(const Store& store, const ExportFlags& flags, ExportFormat format,
                      std::vector<std::string>& warnings) {
  ExportOptions options{
      .query = winner_query_of(flags.problem, flags.common),
      .format = format,
      .prefix = flags.prefix,
      .parameters_only = flags.parameters_only,
      .stem = std::filesystem::path(flags.output == "-" ? "" : flags.output).stem()};
  options.binaries = flags.common.binaries;
  options.offline_compiler = flags.common.offline_compiler;
  options.most_trials = most_trials_of(flags.trials);
  if (!flags.required.empty()) options.required = device_names(join(flags.required, ","));
  try {
    Export exported = make_export(store, options, warnings);
    std::ranges::for_each(warnings, print_note);
    return exported;
  } catch (const Error&) {
    std::ranges::for_each(warnings, print_note);
    throw;
  }
}

void print_export(const Export& exported) {
  if (!exported.texts.empty() || !exported.copies.empty()) {
    print_note(fmt::format("the {} are left out; give -o a file, and they are written beside it",
                           exported.has_binaries ? "binaries" : "FPGA files"));
  }
  if (std::fwrite(exported.text.data(), 1, exported.text.size(), stdout) != exported.text.size()) {
    throw Error("cannot write the results to standard output");
  }
}

ExitCode run_export(const ExportFlags& flags) {
  refuse_model(flags.problem, "export");
  const ExportFormat format = export_format(flags.format, flags.output);
  check_export_flags(flags, format);
  const Store store(flags.common.database_path(), Store::Access::read);
  std::vector<std::string> warnings;
  Export exported;
  std::optional<std::size_t> trials;
  if (format == ExportFormat::t4) {
    if (std::error_code ignored; std::filesystem::equivalent(flags.output, store.path(), ignored)) {
      throw InputError("{} is the database; give -o another file", flags.output);
    }
    const StudyRecord record = record_for_t4(store, flags);
    exported = {.text = write_t4(record), .results = 1};
    trials = record.trials.size();
  } else {
    exported = export_winners(store, flags, format, warnings);
  }
  if (flags.output == "-") {
    print_export(exported);
    return exit_done;
  }
  const std::vector<ExportedFile> files = write_export(exported, flags.output, store);
  Json list = Json::array();
  for (const auto& [path, is_changed] : files) {
    list.push_back({{"path", path.string()}, {"changed", is_changed}});
    if (flags.common.json) continue;
    const std::string contents =
        trials ? count_of(*trials, "trial") : count_of(exported.results, "result");
    fmt::print("{}{}{}\n", printable(path.string()), list.size() == 1 ? ": " + contents : "",
               is_changed ? "" : " (unchanged)");
  }
  if (flags.common.json) {
    print_json({{"output", flags.output},
                {"format", name_of(format)},
                {"results", exported.results},
                {"trials", json_or_null(trials)},
                {"files", list},
                {"warnings", warnings}});
  }
  return exit_done;
}

}  // namespace

Command add_export_command(CLI::App& app) {
  const auto flags = std::make_shared<ExportFlags>();
  CLI::App* parser =
      app.add_subcommand("export", "Write stored results as a C header, or for other programs");
  parser->add_option("problem", flags->problem, "A problem's name or file")->required();
  parser->add_option("-o,--output", flags->output, "The file to write, or - for standard output")
      ->type_name("FILE")
      ->required();
  parser->add_option("--format", flags->format,
                     "header, json, csv or t4 (default: by the file's extension)");
  parser->add_option("--require", flags->required, "Fail unless these devices have every case")
      ->type_name("DEVICES")
      ->allow_extra_args(false);
  parser->add_option("--prefix", flags->prefix, "Starts every name in a header");
  parser->add_flag("--parameters-only", flags->parameters_only,
                   "Leave the source and the launch code out of a header");
  parser->add_option("--trials", flags->trials, "Trials per result in a JSON file (default: none)")
      ->type_name("N|all");
  parser
      ->add_option("--study", flags->study,
                   "For T4: the start of a study's key, where no other flag tells two apart")
      ->type_name("KEY");
  flags->common.add_to(*parser);
  add_profile_flag(*parser, flags->common.profile);
  add_binary_flags(*parser, flags->common);
  flags->common.add_objective_to(*parser);
  return {parser, [flags] { return run_export(*flags); }};
}

}  // namespace cltune::cli
