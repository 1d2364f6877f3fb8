#include "tuner/split/split_sweep.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "tuner/energy/meter.hpp"
#include "tuner/measure/memory_budget.hpp"
#include "tuner/space/enumerate.hpp"
#include "tuner/split/split_devices.hpp"
#include "tuner/split/worker_bench.hpp"
#include "tuner/support/clock.hpp"
#include "tuner/support/hash.hpp"
#include "tuner/support/text.hpp"
#include "tuner/sweep/admission.hpp"
#include "tuner/sweep/identity.hpp"
#include "tuner/sweep/precision_choice.hpp"

namespace cltune {
namespace {

struct TeamMeters {
  /// The place of one device for each distinct meter.
  std::vector<std::size_t> devices;
  std::vector<std::string> names;
};

TeamMeters find_team_meters(const std::vector<Device>& devices, const SweepOptions& options) {
  TeamMeters meters;
  if (options.objective == Objective::time) return meters;
  const std::string& command = options.meter.command;
  const bool has_one_command =
      !command.empty() && command.find("CLTUNE_DEVICE") == std::string::npos;
  std::set<std::string> seen;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const FoundMeter found = find_meter(devices[i], options.meter);
    if (!found.meter) {
      throw InputError("--split with --objective {} counts every device, and {} has no meter\n{}",
                       name_of(options.objective), devices[i].target.name, found.why_not);
    }
    const bool is_common = command.empty() ? found.meter->is_shared() : has_one_command;
    if (!seen.insert(found.meter->name() + (is_common ? "" : devices[i].hardware)).second) continue;
    meters.devices.push_back(i);
    meters.names.push_back(found.meter->name());
  }
  // A package's counter includes its graphics.
  const auto graphics = std::ranges::find(meters.names, "RAPL uncore");
  const auto is_package = [](const std::string& name) { return name.starts_with("RAPL package"); };
  if (graphics != meters.names.end() && std::ranges::any_of(meters.names, is_package)) {
    meters.devices.erase(meters.devices.begin() + (graphics - meters.names.begin()));
    meters.names.erase(graphics);
  }
  return meters;
}

std::vector<Case> shareable_cases(const Problem& problem, const std::vector<Device>& devices,
                                  const SweepOptions& options) {
  require_split_key(problem);
  if (problem.supplied.max_error || leaves_precision_open(options.settings)) {
    throw InputError("--split gives every device the same arithmetic, so it takes no --max-error");
  }
  check_options(problem, options);
  std::vector<Case> cases = select_cases(problem.case_fields, options.settings);
  for (const Case& the_case : cases) {
    for (const Device& device : devices) {
      const Space space(problem, the_case, device.target);
      if (const auto reason = reason_to_refuse(space, kWorkerCopies)) throw InputError(*reason);
      (void)Narrowing(space, options.settings);
    }
    if (BandCutter(problem, the_case, targets_of(devices)).rows() < 2) {
      throw InputError("{} {} has too few rows to share", problem.name, describe_values(the_case));
    }
  }
  return cases;
}

/// The winner, and the fastest others that the settings allow.
std::vector<Trial> leading_trials(const Problem& problem, const Result& result,
                                  const SweepOptions& options, const Store& store) {
  constexpr std::size_t kLeaders = 3;
  const Space space(problem, result.study.the_case, result.study.target);
  const TrialPlanner planner(space);
  const Narrowing narrowing(space, options.settings);
  std::vector<Trial> trials = store.trials(result.study);
  std::erase_if(trials, [](const Trial& trial) { return !trial.outcome.time_ms(); });
  std::ranges::stable_sort(trials, {}, [](const Trial& trial) { return trial.outcome.time_ms(); });
  std::vector<Trial> leaders{result.winner.value()};
  for (const Trial& trial : trials) {
    if (leaders.size() == kLeaders || options.objective != Objective::time) break;
    if (trial.plan_key == leaders.front().plan_key) continue;
    const std::optional<Config> config = current_config(planner, trial.config, trial.plan_key);
    if (config && narrowing.allows(*config)) leaders.push_back(trial);
  }
  return leaders;
}

std::string fingerprint_in_any_order(std::vector<std::string> parts) {
  std::ranges::sort(parts);
  return fingerprint(join(parts, "\n"));
}

struct SplitTuner {
  const Problem& problem;
  const std::vector<Device>& devices;
  const SweepOptions& options;
  const TeamMeters& meters;
  Store& store;
  Pacer& pacer;

  /// `winners` has one result for each device.
  [[nodiscard]] SplitResult tune(const Case& the_case,
                                 const std::vector<const Result*>& winners) const {
    const BandCutter cutter(problem, the_case, targets_of(devices));
    std::vector<std::string> studies{name_of(options.objective)};
    std::vector<std::string> entrants = meters.names;
    entrants.push_back(cutter.describe_halo());
    if (!meters.names.empty()) entrants.push_back(options.meter.command);
    std::vector<std::vector<NamedValues>> leaders;
    for (const Result* winner : winners) {
      studies.push_back(winner->study.key);
      leaders.emplace_back();
      for (const Trial& trial : leading_trials(problem, *winner, options, store)) {
        leaders.back().push_back(trial.config);
        entrants.push_back(winner->study.key + trial.plan_key);
      }
    }
    const std::string key = fingerprint_in_any_order(studies);
    const std::string contest_key = fingerprint_in_any_order(entrants);
    for (const SplitResult& stored : store.splits()) {
      if (!options.fresh && stored.key == key && stored.contest_key == contest_key) return stored;
    }

    WorkerBench bench(devices, meters.devices, cutter, options, pacer);
    SplitResult result = search_shares(bench, cutter.rows(), leaders, options.objective);
    result.key = key;
    result.contest_key = contest_key;
    result.problem = problem.name;
    result.the_case = the_case;
    result.meters = meters.names;
    result.command = options.command;
    for (std::size_t i = 0; i < devices.size(); ++i) {
      result.members[i].study_key = winners[i]->study.key;
      result.members[i].target = devices[i].target;
    }
    return store.add_split(std::move(result));
  }
};

/// One for each device; none unless they all have one.
std::vector<const Result*> winners_of_case(const SweepReport& report, const Case& the_case,
                                           const std::vector<Device>& devices) {
  std::vector<const Result*> winners;
  winners.reserve(devices.size());
  for (const Device& device : devices) {
    const auto found = std::ranges::find_if(report.results, [&](const Result& result) {
      return result.winner && result.study.the_case == the_case &&
             result.study.target.key() == device.target.key();
    });
    if (found == report.results.end()) return {};
    winners.push_back(&*found);
  }
  return winners;
}

}  // namespace

SplitReport sweep_split(const Problem& problem, const std::vector<Device>& devices,
                        const SweepOptions& options, Store& store, SweepObserver& observer) {
  constexpr double kShareForConfigs = 0.7;
  const auto start = std::chrono::steady_clock::now();
  const std::vector<Case> cases = shareable_cases(problem, devices, options);
  const TeamMeters meters = find_team_meters(devices, options);
  SweepOptions own = options;
  if (own.time_budget_s) *own.time_budget_s *= kShareForConfigs;
  SplitReport report{sweep(problem, devices, own, store, observer)};
  if (report.sweep.interrupted) return report;

  if (options.time_budget_s) {
    own.time_budget_s = std::max(*options.time_budget_s - seconds_since(start),
                                 *options.time_budget_s * (1 - kShareForConfigs) / 2);
  }
  Pacer pacer(own, observer, cases.size());
  const SplitTuner tuner{problem, devices, own, meters, store, pacer};
  Target team = devices.front().target;
  team.name = count_of(devices.size(), "device");
  for (const Case& the_case : cases) {
    pacer.start_case(Space(problem, the_case, team));
    const std::vector<const Result*> winners = winners_of_case(report.sweep, the_case, devices);
    try {
      if (winners.empty()) throw Error("not every device has a config that works");
      report.splits.push_back(tuner.tune(the_case, winners));
    } catch (const Error& error) {
      report.sweep.failures.push_back(fmt::format("{} {} was not split: {}", problem.name,
                                                  describe_values(the_case), error.what()));
    } catch (const Interrupted&) {
      report.sweep.interrupted = true;
      break;
    }
  }
  return report;
}

std::vector<SplitResult> splits_among(const Store& store, const std::vector<Result>& current,
                                      Objective objective) {
  std::map<std::string, std::size_t> places;
  for (const Result& result : current) places.emplace(result.study.key, places.size());
  std::vector<SplitResult> splits = store.splits();
  std::erase_if(splits, [&](const SplitResult& stored) {
    return stored.objective != objective ||
           std::ranges::any_of(stored.members, [&](const SplitMember& member) {
             return !places.contains(member.study_key);
           });
  });
  std::ranges::stable_sort(splits, {}, [&](const SplitResult& stored) {
    return places.at(stored.members.front().study_key);
  });
  return splits;
}

}  // namespace cltune
