#include "tuner/cli/stored_winners.hpp"

#include "tuner/support/text.hpp"
#include "tuner/sweep/device_selection.hpp"
#include "tuner/sweep/winner_query.hpp"

namespace cltune::cli {

Winners stored_winners(const Store& store, const std::string& problem, const CommonFlags& flags) {
  // Indices mean this machine's devices; names need no device to be present.
  std::vector<std::string> names = split(flags.device_words(), ',');
  for (std::string& name : names) {
    if (is_device_index(name)) name = select_devices(find_devices(), name).front().target.name;
  }
  return query_winners(store, {problem, names, flags.settings()});
}

}  // namespace cltune::cli
