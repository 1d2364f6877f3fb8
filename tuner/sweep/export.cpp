#include "tuner/sweep/export.hpp"

#include <algorithm>
#include <array>

#include "reports/results_csv.hpp"
#include "reports/tuned_header.hpp"
#include "results/results_file.hpp"
#include "tuner/space/catalogue.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/export_binaries.hpp"
#include "tuner/sweep/export_choice.hpp"

namespace cltune {
namespace {

constexpr std::array<std::string_view, 4> kExportFormatNames{"header", "json", "csv", "t4"};

/// A results file vouches that its winners are of its version of the problem.
StudyRecord current_record(const Store& store, Problem problem, const Result& winner) {
  StudyRecord record = store.record_of(winner.study, winner.objective);
  problem.supplied = record.supplied;
  std::erase_if(record.other_winners, [&](const Result& other) {
    return !other.time_low_ms ||
           (other.winner->problem_id != winner.winner->problem_id && !is_result_of(problem, other));
  });
  return record;
}

std::string results_file_text(const Store& store, const ExportChoice& choice,
                              std::size_t most_trials, std::vector<std::string>& warnings) {
  ResultsFile file{choice.problem};
  file.records.reserve(choice.winners.size());
  for (const Result& winner : choice.winners) {
    file.records.push_back(current_record(store, choice.problem, winner));
    file.facts[winner.study.target.key()] = store.facts(winner.study.target);
  }
  for (const auto& [name, text] : choice.problem.sources) {
    if (std::filesystem::path(name).is_absolute()) {
      warnings.push_back("the problem file, which is copied as it is, names the path " + name);
    }
  }
  return write_results_file(file, most_trials);
}

/// A header falls back on the baseline, so one that a sweep found wrong gives way to a winner.
void replace_wrong_baseline(const Store& store, ExportChoice& choice,
                            std::vector<std::string>& warnings) {
  for (const Result& winner : choice.winners) {
    if (winner.baseline || winner.study.target.type == "fpga") continue;
    const Space space(choice.problem, winner.study.the_case, winner.study.target);
    const std::optional<Config> baseline =
        completed_config_of(space.axes(), choice.problem.baseline);
    for (const Trial& trial : store.trials(winner.study)) {
      if (trial.outcome.status != Status::wrong ||
          config_of(space.axes(), trial.config) != baseline)
        continue;
      choice.problem.baseline = winner.winner.value().config;
      warnings.push_back(
          fmt::format("the baseline gave wrong results on {}, so the header falls back on {}",
                      winner.study.target.name, describe(choice.problem.baseline)));
      return;
    }
  }
}

Export header_export(ExportChoice& choice, const ExportOptions& options,
                     std::vector<std::string>& warnings) {
  // An editor may have turned 32 into 32.0, which is another macro.
  for (Result& winner : choice.winners) {
    const Space space(choice.problem, winner.study.the_case, winner.study.target);
    NamedValues& config = winner.winner.value().config;
    config = values_of(space.axes(), config_of(space.axes(), config).value());
  }
  TunedHeader header =
      tuned_header(choice.problem, choice.winners,
                   {.prefix = options.prefix,
                    .parameters_only = options.parameters_only,
                    .stem = options.stem,
                    .binary_of = binaries_for_export(choice.problem, choice.winners, options)});
  warnings.insert(warnings.end(), header.notes.begin(), header.notes.end());
  if (const Objective objective = options.query.objective; objective != Objective::time) {
    header.text.insert(
        0, fmt::format("/* Its configs were chosen for the least {}, not the least time. */\n",
                       objective == Objective::energy ? "energy" : "product of energy and time"));
  }
  if (std::ranges::any_of(choice.winners, &Study::is_shipped, &Result::study)) {
    header.text.insert(
        0, "/* Holds results that are shipped with cltune, from its makers' machines. */\n");
  }
  return {std::move(header.text), std::move(header.texts), std::move(header.copies)};
}

ExportedFile write_if_changed(const std::filesystem::path& path, const std::string& bytes) {
  std::error_code failure;
  // Only a regular file has a size, so a pipe is never read.
  const bool is_same = std::filesystem::file_size(path, failure) == bytes.size() && !failure &&
                       read_file(path) == bytes;
  if (!is_same) write_file(path, bytes);
  return {path, !is_same};
}

}  // namespace

std::string name_of(ExportFormat format) {
  return std::string(kExportFormatNames.at(static_cast<std::size_t>(format)));
}

ExportFormat export_format(const std::string& name, const std::filesystem::path& file) {
  const std::vector<std::string> names(kExportFormatNames.begin(), kExportFormatNames.end());
  const std::string extension = to_lower(file.extension().string());
  if (name.empty() && (extension == ".h" || extension == ".hpp" || file == "-")) {
    return ExportFormat::header;
  }
  const std::string wanted =
      name.empty() && !extension.empty() ? extension.substr(1) : to_lower(name);
  const auto found = std::ranges::find(names, wanted);
  if (found != names.end()) return static_cast<ExportFormat>(found - names.begin());
  if (!name.empty()) throw InputError("unknown format \"{}\"{}", name, suggest(name, names));
  throw InputError(
      "the name {} tells no format; end it in .h, .json or .csv, or give --format ({})",
      file.string(), join(names));
}

Export make_export(const Store& store, const ExportOptions& options,
                   std::vector<std::string>& warnings) {
  if (options.format == ExportFormat::t4) throw InputError("a T4 file holds trials, not winners");
  ExportChoice choice = choose_for_export(store, options.query, options.required);
  warnings.insert(warnings.end(), choice.warnings.begin(), choice.warnings.end());
  const std::string lacking = describe_lacking_winners(store, options.query);
  if (!lacking.empty() && choice.winners.empty()) throw Error(lacking);
  if (!lacking.empty()) warnings.push_back(lacking);
  if (!choice.gaps.empty()) {
    throw Error("required results are missing, so nothing was written\n{}",
                join(choice.gaps, "\n"));
  }
  if (choice.winners.empty()) {
    throw Error("{} holds no such result of {} that can be exported; \"cltune sweep\" makes some",
                store.path().string(), choice.problem.name);
  }
  for (const Result& winner : choice.winners) {
    const std::optional<double> error = winner.winner.value().outcome.find("check", "error");
    if (!error) continue;
    warnings.push_back(fmt::format(
        "{} on {} was tuned under --max-error, and was off by {:.2g} on the data of that sweep",
        describe_values(winner.study.the_case), winner.study.target.name, *error));
  }
  Export exported;
  if (options.format == ExportFormat::header) {
    replace_wrong_baseline(store, choice, warnings);
    exported = header_export(choice, options, warnings);
  } else if (options.format == ExportFormat::json) {
    exported.text = results_file_text(store, choice, options.most_trials, warnings);
  } else {
    exported.text = results_csv(choice.winners);
  }
  exported.sources = choice.problem.candidate.source + choice.problem.reference.source;
  exported.has_binaries = !options.binaries.empty() || !options.offline_compiler.empty();
  exported.results = choice.winners.size();
  return exported;
}

std::vector<ExportedFile> write_export(const Export& exported, const std::filesystem::path& output,
                                       const Store& store) {
  std::error_code ignored;
  if (std::filesystem::equivalent(output, store.path(), ignored)) {
    throw InputError("{} is the database; give -o another file", output.string());
  }
  for (const Study& study : store.studies()) {
    if (study.imported_from.empty() && std::filesystem::equivalent(output, study.origin, ignored)) {
      throw InputError("{} is the problem file; give -o another file", output.string());
    }
  }
  protect_users_source(output);
  const std::string mark = fmt::format("#line 1 \"{}\"", output.filename().string());
  if (exported.sources.find(mark) != std::string::npos &&
      std::filesystem::exists(output, ignored)) {
    throw InputError("the kernel includes a file named {}; give -o another",
                     output.filename().string());
  }
  std::vector<ExportedFile> files;
  files.reserve(1 + exported.texts.size() + exported.copies.size());
  for (const auto& [name, text] : exported.texts) {
    files.push_back(write_if_changed(output.parent_path() / name, text));
  }
  for (const auto& [name, original] : exported.copies) {
    files.push_back(write_if_changed(output.parent_path() / name, read_file(original)));
  }
  // Last, so that it never names a file that could not be written.
  files.insert(files.begin(), write_if_changed(output, exported.text));
  return files;
}

}  // namespace cltune
