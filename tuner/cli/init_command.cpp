#include <cstdio>
#include <filesystem>

#include "tuner/cli/command.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/draft/draft.hpp"
#include "tuner/space/source.hpp"
#include "tuner/support/embedded.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/files.hpp"
#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune::cli {
namespace {

constexpr const char* kSchemaCopy = "cltune-problem.schema.json";

struct InitFlags {
  std::string source;
  std::string output;
  std::string kernel;
  std::vector<std::string> folders;
  std::vector<std::string> defines;
  bool force = false;
  bool json = false;
};

/// How a problem file in `folder` names the path. A link keeps its own name.
std::string path_from(const std::filesystem::path& folder, const std::filesystem::path& path) {
  const std::filesystem::path whole = std::filesystem::absolute(path);
  std::string text = (std::filesystem::proximate(whole.parent_path(), folder) / whole.filename())
                         .lexically_normal();
  if (Json::parse(to_text(Json(text))) != text) {
    throw InputError("a problem file cannot name {}, which is not UTF-8; rename it", text);
  }
  return text;
}

void check_draft_path(const std::filesystem::path& output, const InitFlags& flags) {
  std::error_code ignored;
  if (std::filesystem::equivalent(output, flags.source, ignored) ||
      output.filename() == kSchemaCopy) {
    throw InputError("the draft cannot replace {}; choose another name with -o", output.string());
  }
  if (!flags.force && std::filesystem::exists(std::filesystem::symlink_status(output, ignored))) {
    throw InputError("{} exists; replace it with --force, or choose another name with -o",
                     output.string());
  }
  if (!std::filesystem::is_directory(std::filesystem::absolute(output).parent_path(), ignored)) {
    throw InputError("there is no folder {}", output.parent_path().string());
  }
}

Json draft_json(const Draft& draft, const Json& file, const Json& next) {
  Json guesses = Json::array();
  for (const Guess& guess : draft.guesses)
    guesses.push_back({{"subject", guess.subject}, {"guess", guess.text}});
  return {{"file", file},
          {"kernel", draft.kernel},
          {"other_kernels", draft.other_kernels},
          {"reference", draft.reference.empty() ? Json() : Json(draft.reference)},
          {"guesses", guesses},
          {"warnings", draft.warnings},
          {"next", next},
          {"text", draft.text}};
}

void print_draft_notes(const Draft& draft, const InitFlags& flags) {
  if (flags.kernel.empty() && !draft.other_kernels.empty()) {
    print_note(fmt::format("chose the kernel {}; --kernel takes {}", draft.kernel,
                           join(draft.other_kernels)));
  }
  for (const std::string& warning : draft.warnings) print_note(warning);
}

ExitCode run_init(const InitFlags& flags) {
  const std::vector<std::filesystem::path> folders(flags.folders.begin(), flags.folders.end());
  const std::string source = flatten_source(flags.source, read_source_from_disk, folders);
  const bool to_file = flags.output != "-";
  std::filesystem::path output = flags.output;
  if (output.empty()) output = std::filesystem::path(flags.source).replace_extension(".json");
  if (to_file) check_draft_path(output, flags);
  const std::filesystem::path folder = std::filesystem::absolute(output).parent_path();

  DraftRequest request{.source_name = path_from(folder, flags.source),
                       .kernel = flags.kernel,
                       .defines = flags.defines,
                       .schema = to_file ? std::string("./") + kSchemaCopy : ""};
  for (const std::filesystem::path& included : folders) {
    std::error_code ignored;
    if (!std::filesystem::is_directory(included, ignored))
      throw InputError("there is no folder {}", included.string());
    request.include_folders.push_back(path_from(folder, included));
  }
  const Draft draft = draft_problem(source, request);
  if (to_file) {
    write_file(output, draft.text);
    write_file(folder / kSchemaCopy, embedded_files().at("spaces/schema/problem.schema.json"));
  }

  print_draft_notes(draft, flags);
  const std::string name = (output.string().starts_with('-') ? "./" : "") + output.string();
  const std::string next = "cltune " + shell_words({"sweep", name});
  if (flags.json) {
    print_json(to_file ? draft_json(draft, output.string(), next)
                       : draft_json(draft, nullptr, nullptr));
  } else if (!to_file) {
    std::fputs(draft.text.c_str(), stdout);
  } else {
    fmt::print("Wrote {} for the kernel {}.\n\n", printable(output.string()), draft.kernel);
    Table table({"What", "Guess"});
    for (const Guess& guess : draft.guesses) table.add_row({guess.subject, guess.text});
    table.print("  ");
    fmt::print("\nLook over the lines marked \"check\", then run: {}\n", printable(next));
  }
  return exit_done;
}

}  // namespace

Command add_init_command(CLI::App& app) {
  const auto flags = std::make_shared<InitFlags>();
  CLI::App* parser = app.add_subcommand("init", "Draft a problem file for your own kernel");
  parser->add_option("file", flags->source, "The OpenCL C source")->required();
  parser->add_option("-o,--output", flags->output,
                     "The file to write, or - for standard output (default: beside the source)");
  parser->add_option("--kernel", flags->kernel, "Which kernel, if there are several");
  parser->add_option("-I,--include", flags->folders, "A folder to look for includes in")
      ->allow_extra_args(false);
  parser
      ->add_option("-D,--define", flags->defines,
                   "NAME or NAME=VALUE: a macro that is not to be tuned")
      ->allow_extra_args(false);
  parser->add_flag("--force", flags->force, "Replace the file if it exists");
  parser->add_flag("--json", flags->json, "Print JSON");
  return {parser, [flags] { return run_init(*flags); }};
}

}  // namespace cltune::cli
