#include "tuner/sweep/fpga_checks.hpp"

#include <thread>
#include <utility>

#include "tuner/measure/memory_budget.hpp"

namespace cltune {
namespace {

/// Beyond this an emulator takes minutes, and the exact checks alone must do.
constexpr double kMostEmulatedFlops = 5e9;

void drain(WorkerPool& pool, Pacer& pacer, const std::string& activity,
           const std::function<void(JobResult&)>& take) {
  while (pool.pending() > 0) {
    pacer.tick(activity);
    for (JobResult& result : pool.poll(std::chrono::milliseconds(200))) take(result);
  }
}

}  // namespace

DesignVerifier::DesignVerifier(const Device& device, std::size_t jobs, Timeouts timeouts,
                               Pacer& pacer)
    : target_(device.target), timeouts_(timeouts), pacer_(pacer), pool_(device, jobs) {}

Space DesignVerifier::adapt(const Space& space) const {
  Target board = space.target();
  board.fp16 = board.fp16 && target_.fp16;
  return {space.problem(), space.the_case(), board};
}

void DesignVerifier::verify(FpgaCase& fpga_case, const std::vector<Config>& configs) {
  const Space space = adapt(fpga_case.space());
  const TrialPlanner planner(space);
  std::vector<Plan> references = planner.references();
  const bool is_too_large = work_of(space).flops > kMostEmulatedFlops ||
                            lack_of_memory(references.front(), target_, kWorkerCopies);
  const int skipped = is_too_large && references.size() > 1 ? 1 : 0;
  references.erase(references.begin(), references.begin() + skipped);
  pool_.load(references, timeouts_);
  for (std::size_t i = 0; i < configs.size(); ++i) {
    if (!fpga_case.needs_verifying(configs[i])) continue;
    const auto same = config_of(space.axes(), values_of(fpga_case.space().axes(), configs[i]));
    if (!same) {
      throw DeviceFailure("{} lacks half arithmetic, without which {} has other parameters",
                          target_.name, space.problem().name);
    }
    std::vector<Plan> plans = planner.candidate(*same);
    plans.erase(plans.begin(), plans.begin() + skipped);
    // An exact check that does not apply to the config has an empty plan.
    plans.front().program = plan_of(space, *same).program;
    pool_.submit({i, Job::Kind::check, {plans}});
  }
  drain(pool_, pacer_, "verifying", [&](JobResult& result) {
    const bool passed = result.outcome.status == Status::ok;
    if (!passed) result.outcome.message.insert(0, fmt::format("on {}: ", target_.name));
    result.outcome.observations.push_back(verification(target_.name, passed));
    fpga_case.record(configs[result.id], std::move(result.outcome));
  });
}

void DesignVerifier::save_expected(const FpgaCase& fpga_case, const std::string& folder) {
  const Space space = adapt(fpga_case.space());
  pool_.load(TrialPlanner(space).references(), timeouts_);
  pool_.submit({.kind = Job::Kind::save_expected, .path = folder});
  drain(pool_, pacer_, "verifying", [](JobResult&) {});
}

BoardRunner::BoardRunner(const Device& card, Timeouts timeouts, DesignVerifier& verifier,
                         EnergyGauge& gauge, Pacer& pacer)
    : name_(card.target.name),
      timeouts_(timeouts),
      verifier_(verifier),
      gauge_(gauge),
      pacer_(pacer),
      ownership_(card.hardware + "-card"),
      pool_(card, 1) {
  while (!ownership_.try_acquire()) {
    pacer_.tick("waiting for another sweep to leave the card");
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

void BoardRunner::trust(FpgaCase& fpga_case, const Config& config, const std::string& bitstream) {
  known_good_ = {&fpga_case, config, bitstream};
}

Outcome BoardRunner::run(const Run& run, const Metering& metering) {
  const TrialPlanner& planner = run.fpga_case->planner();
  if (loaded_ != run.fpga_case) {
    verifier_.save_expected(*run.fpga_case, expected_.path());
    pool_.load(planner.references(), timeouts_, expected_.path());
    loaded_ = run.fpga_case;
  }
  pool_.submit({.kind = Job::Kind::prebuilt,
                .candidates = {planner.candidate(run.config)},
                .path = run.bitstream,
                .metering = metering});
  Outcome outcome;
  drain(pool_, pacer_, "measuring", [&](JobResult& result) {
    outcome = std::move(result.outcome);
    for (const std::vector<Observation>& metered : gauge_.observe(result.readings, pacer_)) {
      outcome.observations.insert(outcome.observations.end(), metered.begin(), metered.end());
    }
  });
  return outcome;
}

void BoardRunner::settle() {
  if (unlaunched_.empty()) return;
  if (!known_good_ || run(*known_good_).status != Status::ok) {
    throw DeviceFailure("cannot load or launch {} on {}, and no design is known to work there\n{}",
                        unlaunched_[0].first.bitstream, name_, unlaunched_[0].second.message);
  }
  for (auto& [failed, outcome] : std::exchange(unlaunched_, {})) {
    failed.fpga_case->record(failed.config, std::move(outcome));
  }
}

void BoardRunner::measure(FpgaCase& fpga_case, const Config& config, const std::string& bitstream) {
  Outcome outcome = run({&fpga_case, config, bitstream}, gauge_.request(Effort::careful, 2));
  const Status status = outcome.status;
  outcome.observations.push_back({"run", "passed", status == Status::ok ? 1.0 : 0.0});
  if (status == Status::launch_failed) {
    unlaunched_.emplace_back(Run{&fpga_case, config, bitstream}, std::move(outcome));
    return;
  }
  fpga_case.record(config, std::move(outcome));
  if (status == Status::ok) trust(fpga_case, config, bitstream);
  if (status != Status::timed_out && status != Status::crashed) return;
  if (known_good_ && run(*known_good_).status == Status::ok) return;
  throw DeviceFailure(
      "a design {} on {}, and {}\nreset the card; the same command then goes on with the others",
      status == Status::crashed ? "crashed" : "hung", name_,
      known_good_ ? "one that worked before now fails" : "no design is known to work there");
}

}  // namespace cltune
