#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/store.hpp"
#include "tuner/sweep/execute.hpp"

namespace cltune {

/// A device and a config for some data, chosen before anything runs.
struct Application {
  Device device;
  Case the_case;
  /// One for each of the inputs.
  std::vector<InputLayout> layouts;
  /// The configs to try, in order: the best known first, then defaults in case that fails.
  std::vector<NamedValues> configs;
  /// The case that the first config was tuned for; empty if it is not a tuned one.
  std::optional<Case> tuned_for;
  /// What the first config was tuned for, if it is a shipped one.
  std::optional<Study> shipped_for;
  /// The settings changed a tuned or a shipped config.
  bool is_overridden = false;
  std::vector<std::string> notes;
  /// What the first config won, if it is a tuned one.
  Objective objective = Objective::time;
};

/// Picks the device whose tuned config is best by the objective, else the fastest, else a GPU
/// before a CPU. Parameters in `settings` override the config. Throws InputError if no device can
/// take the data.
[[nodiscard]] Application choose_application(const Problem& problem,
                                             const std::vector<Device>& devices,
                                             const NamedInputs& inputs,
                                             const std::vector<Setting>& settings,
                                             const Store& store,
                                             Objective objective = Objective::time);

/// Runs the first config that works, and leaves only that one in the application.
[[nodiscard]] Executed apply(const Problem& problem, Application& application,
                             const NamedInputs& inputs);

}  // namespace cltune
