#include "tuner/cli/command.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/cli/flags.hpp"
#include "tuner/cli/result_output.hpp"
#include "tuner/cli/stored_winners.hpp"
#include "tuner/support/text.hpp"

namespace cltune::cli {
namespace {

struct BestFlags {
  CommonFlags common;
  std::string problem;
};

ExitCode run_best(const BestFlags& flags) {
  const Store store(flags.common.database_path(), Store::Access::read);
  const Winners winners = stored_winners(store, flags.problem, flags.common);
  print_results(winners.current, flags.common.json);
  if (winners.stale > 0) {
    print_note(fmt::format("left out {} whose kernel, problem or driver has changed; sweep again",
                           count_of(winners.stale, "stale result")));
  } else if (winners.current.empty()) {
    print_note(
        fmt::format("{} holds no such result; \"cltune sweep\" makes some", store.path().string()));
  }
  return exit_done;
}

}  // namespace

Command add_best_command(CLI::App& app) {
  const auto flags = std::make_shared<BestFlags>();
  CLI::App* parser = app.add_subcommand("best", "Show the stored winners");
  parser->add_option("problem", flags->problem, "A problem's name or file (default: all)");
  flags->common.add_to(*parser);
  return {parser, [flags] { return run_best(*flags); }};
}

}  // namespace cltune::cli
