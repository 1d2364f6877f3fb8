#include <zlib.h>

#include <algorithm>

#include "results/results_file.hpp"
#include "results/t4.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/cli/flags.hpp"
#include "tuner/space/catalogue.hpp"
#include "tuner/support/descriptor.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/device_selection.hpp"
#include "tuner/sweep/winner_query.hpp"

namespace cltune::cli {
namespace {

constexpr std::size_t kMostT4Bytes = std::size_t{2} << 30;

struct ImportFlags {
  CommonFlags common;
  std::vector<std::string> files;
  std::string problem;
  std::string device_type;
};

/// The file's text, unpacked if it is gzipped; empty if the file is an SQLite database.
std::optional<std::string> text_unless_database(const std::string& path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.c_str(), "rb"), gzclose);
  if (!file) throw InputError("cannot read {}: {}", path, last_system_error());
  std::string bytes;
  std::string block(1 << 20, '\0');
  for (int count = 0;
       (count = gzread(file.get(), block.data(), static_cast<unsigned>(block.size()))) > 0;) {
    bytes.append(block, 0, count);
    if (bytes.starts_with("SQLite format 3")) {
      if (gzdirect(file.get()) != 0) return std::nullopt;
      throw InputError("{} is a packed database; unpack it with gunzip first", path);
    }
    if (bytes.size() > kMostT4Bytes) {
      throw InputError("{} is larger than the limit of {}", path, format_bytes(kMostT4Bytes));
    }
  }
  int code = Z_OK;
  gzerror(file.get(), &code);
  if (code != Z_OK) {
    throw InputError(
        "cannot read {}: {}", path,
        code == Z_ERRNO ? last_system_error() : "it is a damaged or incomplete gzip file");
  }
  std::string text = normalise_text(bytes);
  if (!trim(text).starts_with('{') && !trim(text).starts_with('/')) {
    throw InputError(
        "{} is neither a cltune database nor a T4 file nor a results file, or its start is damaged",
        path);
  }
  return text;
}

/// A file, else a known name. Another tuner's problem may be neither.
std::optional<Problem> problem_for_import(const ImportFlags& flags) {
  const std::filesystem::path path = flags.problem;
  if (path.extension() == ".json" || path.has_parent_path()) return load_problem(flags.problem);
  const Store store(flags.common.database_path(), Store::Access::read);
  return problem_named(flags.problem, store, store.studies());
}

/// Only the values that the user gives: a default would be a guess at what was measured.
Case case_for_import(const std::vector<Setting>& settings, const std::optional<Problem>& problem) {
  std::map<std::string, Value> given;
  for (const auto& [name, texts] : settings) {
    const std::string& text = texts.at(0);
    std::vector<Value> values{parse_integer(text) ? Value(*parse_integer(text)) : Value(text)};
    if (problem) {
      const auto field = std::ranges::find(problem->case_fields, name, &CaseField::name);
      if (field == problem->case_fields.end()) {
        std::vector<std::string> names;
        for (const CaseField& known : problem->case_fields) names.push_back(known.name);
        throw InputError("{} has no case value \"{}\"{}", problem->name, name,
                         suggest(name, names));
      }
      values = field->parse(text);
    }
    if (texts.size() != 1 || values.size() != 1 || !given.emplace(name, values[0]).second) {
      throw InputError("a T4 file holds one case, so {} takes one value", name);
    }
  }
  Case the_case;
  for (const auto& [name, value] : given) the_case.push_back({name, value});
  return the_case;
}

void name_from_flags(Study& study, const std::string& path, const ImportFlags& flags) {
  const std::string device = join(flags.common.devices, ",");
  std::vector<std::string> missing;
  if (flags.problem.empty()) missing.emplace_back("--problem NAME");
  if (device.empty() && study.target.name.empty()) missing.emplace_back("--device NAME");
  if (!missing.empty()) {
    throw InputError("{} does not say what was tuned; add {}, and the case with --set NAME=VALUE",
                     path, join(missing, " and "));
  }
  if (!flags.device_type.empty() && !is_device_type(flags.device_type)) {
    throw InputError("--device-type takes cpu, gpu, fpga or accelerator; it was given \"{}\"",
                     flags.device_type);
  }
  const std::string type = !flags.device_type.empty() ? flags.device_type
                           : is_device_type(device)   ? device
                                                      : "unknown";
  const std::optional<Problem> problem = problem_for_import(flags);
  name_foreign_study(study, problem ? problem->name : flags.problem, device, to_lower(type),
                     case_for_import(flags.common.settings(), problem));
}

struct ImportedFile {
  std::string format = "database";
  bool took_flags = false;
  std::vector<std::string> notes;
};

Store open_for_import(const std::string& path, const ImportFlags& flags, ImportedFile& file) {
  if (std::error_code ignored;
      std::filesystem::equivalent(path, flags.common.database_path(), ignored)) {
    throw InputError("{} is the database that it would be imported into; choose another with --db",
                     path);
  }
  std::optional<std::string> text = text_unless_database(path);
  if (!text) return {path, Store::Access::inspect};
  if (is_results_file(*text)) {
    file.format = "results";
    return {path, read_results_file(*text, path)};
  }
  T4File t4 = read_t4(*text, path);
  text.reset();
  file = {"t4", !t4.names_study, t4.notes};
  if (!t4.names_study) name_from_flags(t4.record.study, path, flags);
  return {path, t4.record};
}

void print_imports(const ImportFlags& flags, const std::vector<ImportedFile>& files,
                   const std::vector<MergeCounts>& counts) {
  Json list = Json::array();
  for (std::size_t i = 0; i < files.size(); ++i) {
    for (const std::string& note : files[i].notes) print_note(flags.files[i] + ": " + note);
    Json entry{{"file", flags.files[i]}, {"format", files[i].format}, {"notes", files[i].notes}};
    std::vector<std::string> parts;
    for (const auto& [name, share] : {std::pair("studies", counts[i].studies),
                                      {"trials", counts[i].trials},
                                      {"results", counts[i].results},
                                      {"networks", counts[i].networks}}) {
      if (share.found == 0 && name == std::string_view("networks")) continue;
      entry[name] = {{"found", share.found}, {"added", share.added}};
      parts.push_back(fmt::format("{} of {} {}", share.added, share.found, name));
    }
    list.push_back(entry);
    if (!flags.common.json) fmt::print("{}: added {}\n", printable(flags.files[i]), join(parts));
  }
  if (flags.common.json) print_json({{"imports", list}});
}

ExitCode run_import(const ImportFlags& flags) {
  // All are read before the database is opened, so that a bad one leaves no trace.
  std::vector<ImportedFile> files(flags.files.size());
  std::vector<Store> sources;
  sources.reserve(files.size());
  for (std::size_t i = 0; i < files.size(); ++i) {
    sources.push_back(open_for_import(flags.files[i], flags, files[i]));
  }
  const bool has_flags = !flags.problem.empty() || !flags.device_type.empty() ||
                         !flags.common.devices.empty() || !flags.common.settings().empty();
  if (has_flags && std::ranges::none_of(files, &ImportedFile::took_flags)) {
    throw InputError(
        "--problem, --device and the case describe another tuner's T4 file; {} says "
        "what it holds, and is imported whole without them",
        flags.files.front());
  }
  Store store(flags.common.database_path(), Store::Access::write);
  print_imports(flags, files, store.merge(sources));
  return exit_done;
}

}  // namespace

Command add_import_command(CLI::App& app) {
  const auto flags = std::make_shared<ImportFlags>();
  CLI::App* parser =
      app.add_subcommand("import", "Merge other databases, results files and T4 files");
  parser->add_option("files", flags->files, "Databases, results files and T4 files (also gzipped)")
      ->required();
  parser->add_option("--problem", flags->problem,
                     "The name or file of what another tuner's T4 file tuned");
  parser->add_option("--device-type", flags->device_type,
                     "Its device's type: cpu, gpu, fpga or accelerator");
  flags->common.add_to(*parser);
  parser->get_option("--device")->type_name("NAME")->description("Its device's name");
  parser->get_option("--set")
      ->type_name("NAME=VALUE")
      ->description("A value of its case; repeatable");
  return {parser, [flags] { return run_import(*flags); }};
}

}  // namespace cltune::cli
