#include "tuner/sweep/check.hpp"

#include <algorithm>
#include <set>
#include <thread>
#include <utility>

#include "tuner/measure/job_evaluator.hpp"
#include "tuner/space/profile.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

/// The pauses between them grow by a second, so that they span more than one slow spell.
constexpr std::size_t kMostCheckAttempts = 4;

/// Empty if it can be checked on a device like its own.
std::string reason_not_to_check(const Result& result) {
  if (result.study.is_foreign()) return "it is another tuner's";
  if (result.study.target.type == "fpga") return "FPGA designs are checked by \"cltune sweep\"";
  if (!result.time_high_ms) return "it is unconfirmed";
  return {};
}

/// For each case on each kind of device, the winner that would be used there.
std::vector<Result> winners_to_check(std::vector<Result> results,
                                     const std::vector<Device>& devices) {
  const auto standing = [&](const Result& result) {
    const Target& target = result.study.target;
    const bool is_here = std::ranges::any_of(
        devices, [&](const Device& device) { return device.target.key() == target.key(); });
    return std::tuple(reason_not_to_check(result).empty(), is_here, version_order(target.driver),
                      result.study.imported_from.empty());
  };
  std::map<std::string, Result*, NaturalOrder> places;
  for (Result& result : results) {
    Result*& held = places[device_of(result.study.target) + "\n" + describe(result.study.the_case)];
    if (held == nullptr || standing(result) > standing(*held)) held = &result;
  }
  std::vector<Result> winners;
  winners.reserve(places.size());
  for (const auto& [place, result] : places) winners.push_back(std::move(*result));
  return winners;
}

std::string explain_absence(const Target& target, const std::vector<Device>& devices) {
  for (const Device& device : devices) {
    if (device.target.name != target.name || device.target.platform != target.platform) continue;
    return fmt::format("it was tuned with {} compute units, and the device here has {}",
                       target.compute_units, device.target.compute_units);
  }
  return "this machine has no such device";
}

std::optional<Config> valid_config(const Space& space, const std::optional<Trial>& trial) {
  auto config = trial ? completed_config_of(space.axes(), trial->config) : std::nullopt;
  const bool is_valid = config && space.refusal() == nullptr && space.broken_by(*config) == nullptr;
  return is_valid ? config : std::nullopt;
}

/// Verifies the entrants, which are the winner and perhaps the baseline, and times them in turns.
/// Returns false if the winner fails.
bool time_winner(JobEvaluator& evaluator, std::vector<Config>& entrants, CheckedWinner& winner,
                 SweepObserver& observer) {
  constexpr Allowance kAllowance{.usual_s = 1, .longest_s = 1};
  JobResult timed = evaluator.confirm(entrants, kAllowance, [] {});
  if (timed.outcome.status != Status::ok && entrants.size() > 1 && timed.culprit == 1) {
    observer.on_note("the baseline fails, so the winner is timed alone: " + timed.outcome.message);
    entrants.pop_back();
    timed = evaluator.confirm(entrants, kAllowance, [] {});
  }
  if (const Status status = timed.outcome.status; status != Status::ok) {
    winner.status = status == Status::wrong ? CheckStatus::wrong : CheckStatus::failed;
    winner.message =
        (status == Status::wrong ? "" : name_of(status) + ": ") + timed.outcome.message;
    winner.timing.reset();
    return false;
  }
  const std::vector<double>& samples_ms = timed.samples_ms.front();
  winner.timing = {median(samples_ms), median_interval(samples_ms)};
  const std::optional<Trial>& baseline = winner.stored.baseline;
  if (entrants.size() > 1 || (baseline && baseline->config == winner.stored.winner->config)) {
    winner.timing->baseline_ms = median(timed.samples_ms.back());
  }
  return true;
}

void check_on_device(Problem problem, WorkerPool& pool, const CheckOptions& options,
                     CheckedWinner& winner, SweepObserver& observer) {
  const Result& stored = winner.stored;
  if (stored.study.target.flush_bytes != winner.target.value().flush_bytes) {
    throw InputError("it was timed with another value of CLTUNE_FLUSH_MIB");
  }
  const bool had_own_data = !problem.supplied.inputs.empty();
  if (had_own_data) problem.supplied = {};
  // An edit may have added a case value.
  Case the_case = select_cases(problem.case_fields, {}).front();
  for (NamedValue& field : the_case) {
    if (const Value* value = find_value(stored.study.the_case, field.name)) field.value = *value;
  }
  const Space space(problem, the_case, winner.target.value());
  const std::optional<Config> config = valid_config(space, stored.winner);
  if (!config) {
    winner.status = CheckStatus::failed;
    winner.message = "the problem no longer allows this config; sweep again";
    return;
  }
  std::vector<Config> entrants{*config};
  if (const auto baseline = valid_config(space, stored.baseline); baseline && baseline != config) {
    entrants.push_back(*baseline);
  }
  const TrialPlanner planner(space);
  JobEvaluator evaluator(pool, planner, options.timeouts);
  do {
    std::this_thread::sleep_for(std::chrono::seconds(winner.attempts++));
    if (!time_winner(evaluator, entrants, winner, observer)) return;
    if (had_own_data || space.target().emulated) {
      winner.status = CheckStatus::ok;
      winner.timing.reset();
      winner.message = had_own_data ? "not timed: it was tuned on data that are not stored, and "
                                      "was verified on the problem's own"
                                    : "not timed: the device is an emulator";
      return;
    }
    winner.status = judge_timing(winner, options);
  } while (winner.has_failed() && winner.attempts < kMostCheckAttempts);
  if (problem.verification() == Verification::none) {
    winner.message = "UNVERIFIED: the problem has no reference";
  }
}

/// With each of them also under the profiles that it has been swept with.
std::vector<Device> with_stored_profiles(const std::vector<Device>& devices, const Store& store) {
  std::set<std::pair<std::string, std::string>> imposed;
  for (const Study& study : store.studies()) {
    if (study.target.imposed_profile.empty()) continue;
    imposed.emplace(study.target.hardware_name(), study.target.imposed_profile);
  }
  std::vector<Device> all = devices;
  for (const auto& [name, profile] : imposed) {
    for (const Device& device : devices) {
      if (device.target.name != name) continue;
      all.emplace_back(device).target = with_profile(device.target, profile);
    }
  }
  return all;
}

void check_problem(const Store& store, const Problem& problem, const std::vector<Device>& devices,
                   const CheckOptions& options, SweepObserver& observer, CheckReport& report) {
  std::optional<WorkerPool> pool;
  const Device* pool_device = nullptr;
  for (const Result& result :
       winners_to_check(stored_results(store, problem, options.query), devices)) {
    const Study& study = result.study;
    const std::string reason = reason_not_to_check(result);
    const std::size_t before = report.winners.size();
    for (const Device& device : devices) {
      if (!reason.empty() || device_of(device.target) != device_of(study.target)) continue;
      CheckedWinner& winner = report.winners.emplace_back(CheckedWinner{result, device.target});
      Problem version = problem;
      version.supplied = store.supplied_of(study);
      winner.is_edited =
          store.id_of(version) != result.winner->problem_id && !is_result_of(version, result);
      observer.on_note(fmt::format("checking {} {} on {}", problem.name,
                                   describe_values(study.the_case), device.target.name));
      if (std::exchange(pool_device, &device) != &device) pool.emplace(device, 1);
      try {
        check_on_device(std::move(version), *pool, options, winner, observer);
      } catch (const Error& error) {
        // The case is gone from the problem, or its data files are not here.
        const bool is_input = dynamic_cast<const InputError*>(&error) != nullptr;
        winner.status = is_input ? CheckStatus::skipped : CheckStatus::failed;
        winner.message = error.what();
        pool_device = nullptr;
      }
    }
    if (report.winners.size() > before) continue;
    report.winners.push_back(
        {.stored = result,
         .message = reason.empty() ? explain_absence(study.target, devices) : reason});
  }
}

}  // namespace

CheckReport check_winners(const Store& store, const std::vector<Device>& devices,
                          const CheckOptions& options, SweepObserver& observer) {
  std::set<std::string> names{options.query.problem};
  const Problem* loaded = options.query.loaded;
  if (options.query.problem.empty() && loaded == nullptr) {
    names.clear();
    for (const Study& study : store.studies()) {
      if (!study.is_foreign()) names.insert(study.problem);
    }
  }
  const std::vector<Device> present = with_stored_profiles(devices, store);
  CheckReport report;
  for (const std::string& name : names) {
    std::vector<std::string> notes;
    try {
      const Problem problem = loaded != nullptr ? *loaded : stored_problem(store, name, notes);
      for (const std::string& note : notes) observer.on_note(note);
      check_problem(store, problem, present, options, observer, report);
    } catch (const BrokenProblem&) {
      throw;
    } catch (const InputError& error) {
      // Among several problems, the flags need not suit each.
      if (names.size() == 1) throw;
      observer.on_note(fmt::format("skipped {}: {}", name, error.what()));
    }
  }
  return report;
}

}  // namespace cltune
