#include "tuner/cli/stored_winners.hpp"

#include "tuner/support/text.hpp"
#include "tuner/sweep/device_selection.hpp"

namespace cltune::cli {

std::vector<std::string> device_names(const std::string& words) {
  // Indices mean this machine's devices; names need no device to be present.
  std::vector<std::string> names = split(words, ',');
  for (std::string& name : names) {
    if (is_device_index(name)) name = select_devices(find_devices(), name).front().target.name;
  }
  return names;
}

WinnerQuery winner_query_of(const std::string& problem, const CommonFlags& flags) {
  return {.problem = problem,
          .devices = device_names(flags.device_words()),
          .settings = flags.settings(),
          .profile = flags.profile,
          .objective = flags.objective()};
}

Winners stored_winners(const Store& store, const std::string& problem, const CommonFlags& flags) {
  return query_winners(store, winner_query_of(problem, flags));
}

}  // namespace cltune::cli
