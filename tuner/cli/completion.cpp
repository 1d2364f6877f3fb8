#include "tuner/cli/completion.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "tuner/estimate/board.hpp"
#include "tuner/io/weights.hpp"
#include "tuner/space/catalogue.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::cli {
namespace {

struct Completions {
  std::vector<std::string> words;
  bool files = false;
};

/// The values of an option whose help starts with them: "all (default), cpu or an index: ...".
std::vector<std::string> values_in_help(const CLI::Option& option) {
  std::string help = option.get_description();
  help = help.substr(0, help.find_first_of(":;"));
  if (const std::size_t last = help.find(" or "); last != std::string::npos)
    help.replace(last, 3, ",");
  std::vector<std::string> values;
  for (const std::string& item : split(help, ',')) {
    const std::string word = item.substr(0, item.find(" ("));
    if (word.empty() || word.find(' ') != std::string::npos || word != to_lower(word)) break;
    values.push_back(word);
  }
  return values;
}

/// The problem that has been typed, else the built-in ones.
std::vector<Problem> problems_meant(const std::string& typed) {
  std::vector<Problem> problems;
  try {
    for (const std::string& name : typed.empty() ? builtin_problem_names() : std::vector{typed})
      problems.push_back(load_problem(name));
  } catch (const InputError&) {
    // The command will say what is wrong with it.
  }
  return problems;
}

/// For --set, NAME= or NAME=VALUE; for a flag such as --border, the values of that case field.
void add_problem_values(const Problem& problem, const std::string& flag, bool has_name,
                        std::vector<std::string>& words) {
  for (const CaseField& field : problem.case_fields) {
    if (flag == "--set" && !has_name) {
      words.push_back(field.name + "=");
      continue;
    }
    for (const std::string& value : value_texts(field.choices)) {
      if (flag == "--set") words.push_back(field.name + "=" + value);
      if (flag == "--" + field.name) words.push_back(value);
    }
  }
  for (std::size_t i = 0; flag == "--set" && !has_name && i < problem.parameter_count; ++i)
    words.push_back(problem.parameter(i).name + "=");
}

Completions values_of(const CLI::App& command, const CLI::Option& option, const std::string& typed,
                      const std::string& problem) {
  const std::string name = option.get_name();
  if (name == "problem" || name == "--problem") return {builtin_problem_names(), true};
  if (name == "--weights") return {filter_name_examples(), true};
  Completions found{values_in_help(option)};
  if (name == "--board") {
    for (const Board& board : builtin_boards()) found.words.push_back(board.id);
    found.files = true;
  } else if (name == "--set" || option.get_type_name() == "LIST") {
    for (const Problem& meant : problems_meant(problem))
      add_problem_values(meant, name, typed.find('=') != std::string::npos, found.words);
    if (name == "--precision" && command.get_name() == "sweep") found.words.emplace_back("auto");
    // The last item of a comma list.
    const std::string earlier = typed.substr(0, typed.rfind(',') + 1);
    for (std::string& word : found.words) word.insert(0, earlier);
  } else {
    const std::string type = option.get_type_name();
    found.files = found.words.empty() && (type.starts_with("FILE") || type.starts_with("TEXT"));
  }
  return found;
}

std::vector<std::string> flags_of(const CLI::App& command) {
  std::vector<std::string> flags;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
  }
  return flags;
}

const CLI::Option* flag_with_value(const CLI::App& command, const std::string& word) {
  const CLI::Option* option = word.starts_with('-') ? command.get_option_no_throw(word) : nullptr;
  return option != nullptr && option->get_items_expected_max() > 0 ? option : nullptr;
}

Completions complete_command(const CLI::App& command, const std::vector<std::string>& words) {
  const CLI::Option* waiting = nullptr;
  std::vector<std::string> operands;
  for (std::size_t i = 1; i + 1 < words.size(); ++i) {
    if (std::exchange(waiting, nullptr) != nullptr) continue;
    waiting = flag_with_value(command, words[i]);
    if (!words[i].starts_with('-')) operands.push_back(words[i]);
  }
  const std::string& typed = words.back();
  const std::string problem = operands.empty() ? "" : operands.front();
  if (waiting != nullptr) return values_of(command, *waiting, typed, problem);
  if (typed.starts_with('-')) {
    const std::size_t equals = typed.find('=');
    const CLI::Option* option = flag_with_value(command, typed.substr(0, equals));
    if (equals == std::string::npos || option == nullptr) return {flags_of(command)};
    Completions found = values_of(command, *option, typed.substr(equals + 1), problem);
    for (std::string& word : found.words) word.insert(0, typed, 0, equals + 1);
    return found;
  }
  std::size_t room = 0;
  for (const CLI::Option* option : command.get_options()) {
    if (!option->get_positional()) continue;
    room += option->get_items_expected_max();
    if (operands.size() < room) return values_of(command, *option, typed, problem);
  }
  return {flags_of(command)};
}

Completions complete_line(const CLI::App& app, const std::vector<std::string>& words) {
  if (words.size() == 1 && words[0].starts_with('-')) return {flags_of(app)};
  Completions names;
  for (const CLI::App* command : listed_commands(app)) {
    if (words.size() == 1) {
      names.words.push_back(command->get_name());
    } else if (command->get_name() == words[0]) {
      return complete_command(*command, words);
    }
  }
  return names;
}

}  // namespace

std::vector<const CLI::App*> listed_commands(const CLI::App& app) {
  return app.get_subcommands([](const CLI::App* command) { return !command->get_group().empty(); });
}

void print_completions(const CLI::App& app, const std::vector<std::string>& words) {
  if (words.empty()) throw InputError("{} needs the words typed so far", kCompleteFlag);
  const Completions found = complete_line(app, words);
  fmt::print("{}\n", found.files ? "files" : "words");
  for (const std::string& word : std::set(found.words.begin(), found.words.end())) {
    if (word.starts_with(words.back())) fmt::print("{}\n", word);
  }
}

}  // namespace cltune::cli
