#pragma once

#include <optional>
#include <vector>

#include "results/split_result.hpp"
#include "tuner/split/bands.hpp"
#include "tuner/sweep/apply.hpp"

namespace cltune {

/// What a split is asked to run. The application is choose_application()'s among the devices.
struct SplitRequest {
  const Problem& problem;
  const std::vector<Device>& devices;
  const Application& application;
  const NamedInputs& inputs;
  const std::vector<Setting>& settings;
  Objective objective = Objective::time;
};

/// Rows and a config for each device, chosen before anything runs.
struct SplitChoice {
  std::vector<Device> devices;
  Division division;
  /// What it is taken from; empty if the case is not tuned for these devices.
  std::optional<SplitResult> stored;
  /// For each device, the plainest config, should the chosen ones fail. May be empty.
  std::vector<NamedValues> fallbacks;

  /// Takes the fallbacks. Returns whether that changed anything.
  bool fall_back();
};

/// For exactly the request's devices: the stored choice for the nearest size, which may be one
/// device alone, or else a guess. `shares`, if there is one for each device, replace the rows.
/// Throws InputError if a device cannot take the data.
[[nodiscard]] SplitChoice choose_split(const SplitRequest& request,
                                       const std::vector<double>& shares, const Store& store);

/// The best stored split that won this very case, of the application's device and others among
/// the request's. There is none if the settings name a parameter.
[[nodiscard]] std::optional<SplitChoice> winning_split(const SplitRequest& request,
                                                       const Store& store);

/// As execute(). The kernels' time is that of the slowest device.
[[nodiscard]] Executed execute_split(const SplitRequest& request, const SplitChoice& choice);

}  // namespace cltune
