#include "tuner/sweep/sweep.hpp"

#include <algorithm>

#include "tuner/measure/memory_budget.hpp"
#include "tuner/space/enumerate.hpp"
#include "tuner/support/child_process.hpp"
#include "tuner/support/error.hpp"
#include "tuner/sweep/admission.hpp"
#include "tuner/sweep/device_tuner.hpp"
#include "tuner/sweep/precision_choice.hpp"

namespace cltune {
namespace {

/// Why the case with the user's settings is no use on the space's target; empty if it is.
std::optional<std::string> reason_to_skip(const Space& space,
                                          const std::vector<Setting>& settings) {
  if (auto reason = reason_to_refuse(space, kWorkerCopies)) return reason;
  try {
    (void)Narrowing(space, settings);
    // The data may be beyond one precision and within another.
    for (const BufferPlan& buffer : buffers_of(space)) {
      if (buffer.initial && space.problem().supplied.max_error) (void)buffer.initial.make();
    }
  } catch (const InputError& error) {
    return error.what();
  }
  return std::nullopt;
}

/// The devices that have the meter which the options need, if any.
std::vector<Device> admit_meters(const std::vector<Device>& devices, const SweepOptions& options,
                                 SweepObserver& observer) {
  std::vector<Device> admitted;
  std::vector<std::string> refusals;
  for (const Device& device : devices) {
    const std::optional<std::string> refusal = EnergyGauge(device, options).refusal();
    if (refusal) refusals.push_back(*refusal);
    // The fastest config is still worth having without the meter that was asked for.
    if (!refusal || options.objective == Objective::time) admitted.push_back(device);
  }
  if (!devices.empty() && refusals.size() == devices.size()) throw InputError(refusals.front());
  for (const std::string& refusal : refusals) {
    observer.on_note((options.objective == Objective::time ? "" : "skipped: ") + refusal);
  }
  return admitted;
}

/// The spaces to tune on each device.
std::vector<std::vector<Space>> admit_cases(const Problem& problem,
                                            const std::vector<Device>& devices,
                                            const std::vector<Setting>& given,
                                            SweepObserver& observer) {
  const std::vector<Setting> settings = with_every_precision(problem, given);
  std::optional<std::string> refusal;
  std::vector<std::vector<Space>> spaces(devices.size());
  std::vector<std::string> notes;
  const auto add_note = [&](const std::string& note) {
    if (std::ranges::count(notes, note) == 0) notes.push_back(note);
  };
  for (const Case& the_case : select_cases(problem.case_fields, settings)) {
    std::vector<std::string> reasons;
    for (std::size_t i = 0; i < devices.size(); ++i) {
      Space space(problem, the_case, devices[i].target);
      if (const auto reason = reason_to_skip(space, settings)) {
        reasons.push_back(*reason);
        add_note("skipped: " + *reason);
        continue;
      }
      if (const auto note = precision_note(space)) add_note(*note);
      spaces[i].push_back(std::move(space));
    }
    if (!refusal && !reasons.empty() && reasons.size() == devices.size()) refusal = reasons.front();
  }
  // A precision that no device has is simply not among those to choose from.
  const bool has_choice =
      leaves_precision_open(given) &&
      std::ranges::any_of(spaces, [](const auto& cases) { return !cases.empty(); });
  if (refusal && !has_choice) throw InputError(*refusal);
  for (const std::string& note : notes) observer.on_note(note);
  return spaces;
}

}  // namespace

std::size_t SweepOptions::workers() const {
  return jobs > 0 ? jobs : usable_cores();
}

void check_options(const Problem& problem, const SweepOptions& options) {
  if (!problem.obstacle.empty()) throw InputError(problem.obstacle);
  if (problem.supplied.max_error && problem.verification() == Verification::none) {
    throw InputError("--max-error needs something to compare with, and {} has no reference",
                     problem.name);
  }
  const std::vector<Setting> settings = with_every_precision(problem, options.settings);
  problem.check_names(settings);
  (void)select_cases(problem.case_fields, settings);
  check_strategy_name(options.strategy);
}

SweepReport sweep(const Problem& problem, const std::vector<Device>& offered,
                  const SweepOptions& options, Store& store, SweepObserver& observer) {
  check_options(problem, options);
  for (const Device& device : offered) {
    if (device.target.type != "fpga") continue;
    throw InputError("{} is an FPGA or its emulator, which sweep_fpga() tunes for",
                     device.target.name);
  }
  const std::vector<Device> devices = admit_meters(offered, options, observer);
  const auto spaces = admit_cases(problem, devices, options.settings, observer);
  std::size_t case_count = 0;
  for (const std::vector<Space>& cases : spaces) case_count += cases.size();

  SweepReport report;
  Pacer pacer(options, observer, case_count);
  std::vector<bool> has_failed(devices.size());
  const auto on_device = [&](std::size_t i, const auto& work) {
    if (has_failed[i]) return;
    DeviceTuner tuner(devices[i], options, store, pacer);
    try {
      for (const Space& space : spaces[i]) work(tuner, space);
    } catch (const DeviceFailure& failure) {
      report.failures.emplace_back(failure.what());
      has_failed[i] = true;
    }
  };
  try {
    for (std::size_t i = 0; i < devices.size(); ++i) {
      on_device(i, [&](DeviceTuner& tuner, const Space& space) {
        pacer.start_case(space);
        tuner.tune(space, report);
        tuner.time_guests(space);
      });
    }
    // The earlier devices have not met the later ones' winners.
    for (std::size_t i = 0; i + 1 < devices.size(); ++i) {
      on_device(i, [](DeviceTuner& tuner, const Space& space) { tuner.time_guests(space); });
    }
  } catch (const Interrupted&) {
    report.interrupted = true;
  }
  if (leaves_precision_open(options.settings)) keep_fastest_precisions(report, observer);
  return report;
}

}  // namespace cltune
