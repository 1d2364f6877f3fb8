#include <set>

#include "tuner/cli/command.hpp"
#include "tuner/space/catalogue.hpp"
#include "tuner/space/problem_file.hpp"
#include "tuner/space/source.hpp"
#include "tuner/support/files.hpp"

namespace cltune::cli {
namespace {

struct DepfileFlags {
  std::string problem;
  std::string target;
  std::string output;
};

/// The problem file, its sources, their includes and its data. A built-in problem has none.
std::set<std::filesystem::path> files_read_by(const Problem& problem) {
  if (problem.origin.empty()) return {};
  std::set<std::filesystem::path> files{problem.origin};
  const std::filesystem::path home = std::filesystem::path(problem.origin).parent_path();
  const FileReader read = [&](const std::filesystem::path& path) {
    std::optional<std::string> text = read_source_from_disk(path);
    if (text) files.insert(path.lexically_normal());
    return text;
  };
  const auto source = [&](const std::string& name, const std::vector<std::string>& folders) {
    std::vector<std::filesystem::path> places;
    places.reserve(folders.size());
    for (const std::string& folder : folders) places.push_back(home / folder);
    return flatten_source(home / name, read, places);
  };
  const auto data = [&](const std::string& name, bool) {
    files.insert((home / name).lexically_normal());
    return problem.data_files.at(name);
  };
  (void)parse_problem(problem.text, problem.origin, {source, data});
  return files;
}

std::string make_word(std::string_view path) {
  std::string word;
  for (const char c : path) {
    if (c == ' ' || c == '#') word += '\\';
    if (c == '$') word += '$';
    word += c;
  }
  return word;
}

ExitCode write_depfile(const DepfileFlags& flags) {
  std::string rule = make_word(flags.target) + ":";
  // A mere name is that of a built-in problem, or of one in the results file.
  std::error_code ignored;
  const bool is_file = std::filesystem::is_regular_file(flags.problem, ignored);
  for (const std::filesystem::path& file :
       files_read_by(is_file ? load_problem(flags.problem) : Problem()))
    rule += " \\\n  " + make_word(file.string());
  write_file(flags.output, rule + "\n");
  return exit_done;
}

}  // namespace

// For cltune_add_tuned_header(), and so not listed in --help.
Command add_depfile_command(CLI::App& app) {
  const auto flags = std::make_shared<DepfileFlags>();
  CLI::App* parser =
      app.add_subcommand("depfile", "Write a Make rule with the files of a problem")->group("");
  parser->add_option("problem", flags->problem, "A built-in name or a problem file")->required();
  parser->add_option("--target", flags->target, "What depends on them")->required();
  parser->add_option("-o,--output", flags->output, "The file to write")->required();
  return {parser, [flags] { return write_depfile(*flags); }};
}

}  // namespace cltune::cli
