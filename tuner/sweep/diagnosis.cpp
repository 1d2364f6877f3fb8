#include "tuner/sweep/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tuner/support/text.hpp"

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

/// What failures with one cause have in common: a compiler's first error, without the name of its
/// temporary file, or else the message without its numbers.
std::string cause_of(const Outcome& outcome) {
  std::string cause = outcome.message;
  if (outcome.status == Status::build_failed) {
    const std::vector<std::string> lines = split(outcome.message, '\n');
    const auto first = std::ranges::find_if(
        lines, [](const std::string& line) { return contains_ignoring_case(line, "error"); });
    if (first != lines.end()) cause = first->substr(first->find(".cl") + 1);
  } else {
    std::erase_if(cause, [](char c) {
      return std::string_view("0123456789.+-e").find(c) != std::string_view::npos;
    });
  }
  return name_of(outcome.status) + cause;
}

std::string advice_on_wrong(const Problem& problem, const std::vector<const Trial*>& trials) {
  if (problem.supplied.max_error) return "";
  const bool are_alike = std::ranges::all_of(trials, [&](const Trial* trial) {
    return trial->outcome.message == trials[0]->outcome.message;
  });
  const std::string_view suspect =
      problem.verification() == Verification::expected ? "the expected data" : "the reference";
  if (trials[0]->outcome.message.starts_with("it ")) {
    return "\nas all do so, check the buffers' roles and shapes, and the launch's size";
  }
  return are_alike
             ? fmt::format("\nall are wrong alike, so suspect {} or the tolerance first", suspect)
             : fmt::format("\nas all are wrong, check {} and the tolerance too", suspect);
}

}  // namespace

std::string explain_failures(const Problem& problem, const Notebook& notebook,
                             const ConfigSet& eligible) {
  std::map<std::string, std::vector<const Trial*>> by_cause;
  std::vector<const Trial*> all;
  for (const auto& [config, trial] : notebook.trials()) {
    if (eligible.contains(config))
      by_cause[cause_of(trial.outcome)].push_back(all.emplace_back(&trial));
  }
  if (all.empty()) return "none was tried";
  const std::vector<const Trial*>& alike =
      std::ranges::max_element(by_cause, {}, [](const auto& entry) {
        return entry.second.size();
      })->second;
  const Trial& example = *alike.front();
  const Status status = example.outcome.status;
  std::string text = fmt::format("{} of {} {}{}; with {}:\n{}", alike.size(), all.size(),
                                 verb_of(status), alike.size() < all.size() ? " in this way" : "",
                                 describe(example.config), example.outcome.message);
  if (std::ranges::all_of(
          all, [](const Trial* trial) { return trial->outcome.status == Status::wrong; })) {
    text += advice_on_wrong(problem, all);
  }
  if (status == Status::timed_out) text += "\nallow more with --timeout or --build-timeout";
  return text;
}

std::string subject_of(const Space& space) {
  return std::string(trim(space.problem().name + " " + describe_values(space.the_case())));
}

std::string explain_none_works(const Space& space, const Notebook& notebook,
                               const ConfigSet& eligible) {
  return fmt::format("no config of {} works on {}\n{}", subject_of(space), space.target().name,
                     explain_failures(space.problem(), notebook, eligible));
}

std::string explain_none_fits(const Space& space, const ConfigSet& configs, const Limits& limits) {
  return fmt::format("no config of {} fits {}\n{}", subject_of(space), space.target().name,
                     explain_no_survivor(prune_by_limits(space, configs.listed, limits), limits));
}

}  // namespace cltune
