#include "tuner/sweep/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cltune {
namespace {

std::string_view verb_of(Status status) {
  switch (status) {
    case Status::wrong:
      return "gave wrong results";
    case Status::build_failed:
      return "failed to build";
    case Status::launch_failed:
      return "failed to launch";
    case Status::timed_out:
      return "timed out";
    case Status::machine_fault:
      return "were stopped by the machine";
    default:
      return "crashed";
  }
}

}  // namespace

std::string explain_failures(const Notebook& notebook, const ConfigSet& eligible) {
  std::map<Status, std::vector<const Trial*>> by_status;
  std::size_t total = 0;
  for (const auto& [config, trial] : notebook.trials()) {
    if (!eligible.contains(config)) continue;
    by_status[trial.outcome.status].push_back(&trial);
    ++total;
  }
  if (total == 0) return "none was tried";
  const auto& [status, trials] = *std::ranges::max_element(
      by_status, {}, [](const auto& entry) { return entry.second.size(); });
  std::string text = fmt::format("{} of {} {}; with {}:\n{}", trials.size(), total, verb_of(status),
                                 describe(trials[0]->config), trials[0]->outcome.message);
  if (status == Status::wrong && trials.size() == total && total > 1) {
    text += "\nas all are wrong, check the reference kernel and the tolerance too";
  }
  if (status == Status::timed_out) text += "\nallow more with --timeout or --build-timeout";
  return text;
}

}  // namespace cltune
