#include "tuner/sweep/sweep.hpp"

#include <algorithm>

#include "tuner/measure/memory_budget.hpp"
#include "tuner/space/enumerate.hpp"
#include "tuner/support/error.hpp"
#include "tuner/sweep/admission.hpp"
#include "tuner/sweep/device_tuner.hpp"
#include "tuner/sweep/lanes.hpp"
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

/// The kinds that have the meter which the options need, if any.
std::vector<DeviceKind> admit_meters(std::vector<DeviceKind> kinds, const SweepOptions& options,
                                     SweepObserver& observer) {
  std::vector<std::string> refusals;
  for (const DeviceKind& kind : kinds) {
    if (const auto refusal = kind.gauge.refusal()) refusals.push_back(*refusal);
  }
  if (!kinds.empty() && refusals.size() == kinds.size()) throw InputError(refusals.front());
  // The fastest config is still worth having without the meter that was asked for.
  const bool skips = options.objective != Objective::time;
  for (const std::string& refusal : refusals)
    observer.on_note((skips ? "skipped: " : "") + refusal);
  std::erase_if(kinds, [&](const DeviceKind& kind) { return skips && kind.gauge.refusal(); });
  return kinds;
}

/// The spaces to tune on each kind.
std::vector<std::vector<Space>> admit_cases(const Problem& problem,
                                            const std::vector<DeviceKind>& kinds,
                                            const std::vector<Setting>& given,
                                            SweepObserver& observer) {
  const std::vector<Setting> settings = with_every_precision(problem, given);
  std::optional<std::string> refusal;
  std::vector<std::vector<Space>> spaces(kinds.size());
  std::vector<std::string> notes;
  const auto add_note = [&](const std::string& note) {
    if (std::ranges::count(notes, note) == 0) notes.push_back(note);
  };
  for (const Case& the_case : select_cases(problem.case_fields, settings)) {
    std::vector<std::string> reasons;
    for (std::size_t i = 0; i < kinds.size(); ++i) {
      Space space(problem, the_case, kinds[i].target());
      if (const auto reason = reason_to_skip(space, settings)) {
        reasons.push_back(*reason);
        add_note("skipped: " + *reason);
        continue;
      }
      if (const auto note = precision_note(space)) add_note(*note);
      spaces[i].push_back(std::move(space));
    }
    if (!refusal && !reasons.empty() && reasons.size() == kinds.size()) refusal = reasons.front();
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

void SweepReport::add(SweepReport more) {
  std::ranges::move(more.results, std::back_inserter(results));
  std::ranges::move(more.failures, std::back_inserter(failures));
  std::ranges::move(more.rejected, std::back_inserter(rejected));
  failure_of_study.merge(more.failure_of_study);
  interrupted = interrupted || more.interrupted;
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
  const std::vector<DeviceKind> kinds =
      admit_meters(kinds_of(offered, options, observer), options, observer);
  const auto spaces = admit_cases(problem, kinds, options.settings, observer);
  const std::vector<Lane> lanes = lanes_of(kinds);

  std::vector<SweepReport> reports(kinds.size());
  std::vector<bool> has_failed(kinds.size());
  const auto on_kind = [&](std::size_t i, Pacer& pacer, const auto& work) {
    if (has_failed[i]) return;
    DeviceTuner tuner(kinds[i], options, store, pacer);
    try {
      for (const Space& space : spaces[i]) work(tuner, space);
    } catch (const DeviceFailure& failure) {
      reports[i].failures.emplace_back(failure.what());
      has_failed[i] = true;
    }
  };
  SweepReport report;
  Pacer whole(options, observer, 0);
  try {
    run_lanes(lanes, observer, [&](const Lane& lane, SweepObserver& lane_observer) {
      std::size_t case_count = 0;
      for (const std::size_t i : lane) case_count += spaces[i].size();
      Pacer pacer(options, lane_observer, case_count);
      for (const std::size_t i : lane) {
        on_kind(i, pacer, [&](DeviceTuner& tuner, const Space& space) {
          pacer.start_case(space);
          tuner.tune(space, reports[i]);
          tuner.time_guests(space);
        });
      }
    });
    // Only the last of a single lane has met all the others' winners.
    for (std::size_t i = 0; i + (lanes.size() == 1 ? 1 : 0) < kinds.size(); ++i) {
      whole.start_step("other devices' winners on " + kinds[i].target().name);
      on_kind(i, whole, [](DeviceTuner& tuner, const Space& space) { tuner.time_guests(space); });
    }
  } catch (const Interrupted&) {
    report.interrupted = true;
  }
  for (SweepReport& part : reports) report.add(std::move(part));
  if (leaves_precision_open(options.settings)) keep_fastest_precisions(report, observer);
  return report;
}

}  // namespace cltune
