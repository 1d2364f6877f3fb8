#include "tuner/api/state.hpp"
#include "tuner/cli/command.hpp"
#include "tuner/cli/console.hpp"
#include "tuner/cli/device_flags.hpp"
#include "tuner/cli/flags.hpp"
#include "tuner/cli/model_selection.hpp"
#include "tuner/cli/network_output.hpp"
#include "tuner/cli/result_output.hpp"
#include "tuner/cli/stored_winners.hpp"
#include "tuner/split/split_sweep.hpp"
#include "tuner/support/text.hpp"

namespace cltune::cli {
namespace {

struct BestFlags {
  CommonFlags common;
  std::string problem;
};

v1::Query query_of(const BestFlags& flags) {
  v1::Query query;
  query.problem(flags.problem).objective(name_of(flags.common.objective()));
  query.profile(flags.common.profile);
  for (const std::string& name : device_names(flags.common.device_words())) query.device(name);
  for (const Setting& setting : flags.common.settings())
    query.set(setting.name, join(setting.values, ","));
  return query;
}

ExitCode run_best_of_model(const BestFlags& flags) {
  flags.common.refuse_objective_for_model();
  const Store store(flags.common.database_path(), Store::Access::read);
  const std::vector<NetworkResult> networks = stored_networks(store, flags.problem, flags.common);
  const auto is_layer = [&](const Study& study) { return is_layer_of(networks, study); };
  const Winners winners = find_winners(store, is_layer);
  print_networks(networks, winners.current, flags.common.json);
  if (winners.stale > 0) {
    print_note(fmt::format("the kernel or driver of {} has changed since; sweep again",
                           count_of(winners.stale, "layer")));
  } else if (networks.empty()) {
    print_note(fmt::format("{} holds no such result; a \"cltune sweep {}\" that ends makes one",
                           store.path().string(), flags.problem));
  }
  return exit_done;
}

ExitCode run_best(const BestFlags& flags) {
  if (names_a_model(flags.problem)) return run_best_of_model(flags);
  const v1::Database database(flags.common.database_path());
  const v1::Report found = database.find(query_of(flags));
  const std::vector<Result>& results = v1::detail::Access::state(found)->report.results;
  print_results(
      results, flags.common.json, {},
      splits_among(Store(database.path(), Store::Access::read), results, flags.common.objective()));
  const std::string lacking =
      flags.common.objective() == Objective::time
          ? ""
          : describe_lacking_winners(Store(database.path(), Store::Access::read),
                                     winner_query_of(flags.problem, flags.common));
  if (!lacking.empty()) print_note(lacking);
  if (found.stale() > 0) {
    print_note(fmt::format("left out {} whose kernel, problem or driver has changed; sweep again",
                           count_of(found.stale(), "stale result")));
  } else if (results.empty() && lacking.empty()) {
    print_note(fmt::format("{} holds no such result; \"cltune sweep\" makes some",
                           database.path().string()));
  }
  return exit_done;
}

}  // namespace

Command add_best_command(CLI::App& app) {
  const auto flags = std::make_shared<BestFlags>();
  CLI::App* parser = app.add_subcommand("best", "Show the stored winners");
  parser->add_option("problem", flags->problem,
                     "A problem's name or file, or MODEL.onnx (default: all)");
  flags->common.add_to(*parser);
  add_profile_flag(*parser, flags->common.profile);
  flags->common.add_objective_to(*parser);
  return {parser, [flags] { return run_best(*flags); }};
}

}  // namespace cltune::cli
