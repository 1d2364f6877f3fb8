#include <algorithm>
#include <array>

#include "tuner/cli/command.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::cli {
namespace {

// The scripts know no command or flag. They ask the program; see completion.hpp.

constexpr std::string_view kBashScript = R"script(# Completion of cltune for bash.
_cltune() {
  local line=${COMP_LINE:0:COMP_POINT} words answer
  # COMP_WORDS is also split at "=" and ":".
  # shellcheck disable=SC2162  # A backslash keeps a space in its word.
  read -a words <<<"$line"
  [[ $line == *[^\\][[:space:]] ]] && words+=("")
  mapfile -t answer < <("${1/#\~/$HOME}" --complete "${words[@]:1}" 2>/dev/null)
  # Bash replaces only what follows the last such character.
  local kept=${words[-1]%"$2"}
  COMPREPLY=("${answer[@]:1}")
  COMPREPLY=("${COMPREPLY[@]#"$kept"}")
  if [[ ${answer[0]-} == files ]]; then
    compopt -o filenames
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$2")
  fi
  if [[ ${COMPREPLY[0]-} == *= ]]; then compopt -o nospace; fi
}
complete -F _cltune cltune
)script";

constexpr std::string_view kZshScript = R"script(#compdef cltune
_cltune() {
  local -a answer
  local result=1
  answer=("${(@f)$(${(Q)words[1]} --complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")
  compadd -S '' -- ${(M)answer[2,-1]:#*=} && result=0
  compadd -- ${answer[2,-1]:#*=} && result=0
  if [[ $answer[1] == files ]]; then
    compset -P '*='
    _files && result=0
  fi
  return result
}
# It is either loaded from $fpath in the middle of a completion, or sourced.
if [[ $funcstack[1] == _cltune ]]; then _cltune "$@"; else compdef _cltune cltune; fi
)script";

constexpr std::string_view kFishScript = R"script(# Completion of cltune for fish.
function __cltune_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l answer ($words[1] --complete $words[2..] "$typed" 2>/dev/null)
    string join \n -- $answer[2..]
    test "$answer[1]" = files; and __fish_complete_path "$typed"
end
complete --command cltune --no-files --arguments '(__cltune_complete)'
)script";

struct ShellScript {
  std::string_view shell;
  std::string_view text;
};

constexpr auto kShellScripts =
    std::to_array<ShellScript>({{"bash", kBashScript}, {"zsh", kZshScript}, {"fish", kFishScript}});

std::vector<std::string> shell_names() {
  std::vector<std::string> names;
  names.reserve(kShellScripts.size());
  for (const ShellScript& script : kShellScripts) names.emplace_back(script.shell);
  return names;
}

ExitCode print_shell_script(const std::string& shell) {
  const auto* script = std::ranges::find(kShellScripts, shell, &ShellScript::shell);
  if (script == kShellScripts.end()) {
    throw InputError("unknown shell \"{}\"{}", shell, suggest(shell, shell_names()));
  }
  fmt::print("{}", script->text);
  return exit_done;
}

}  // namespace

Command add_completion_command(CLI::App& app) {
  const auto shell = std::make_shared<std::string>();
  CLI::App* parser = app.add_subcommand("completion", "Print a shell's completion script");
  parser->add_option("shell", *shell, join(shell_names()))->required();
  return {parser, [shell] { return print_shell_script(*shell); }};
}

}  // namespace cltune::cli
