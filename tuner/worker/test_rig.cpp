#include "tuner/worker/test_rig.hpp"

#include <algorithm>
#include <numeric>
#include <thread>

#include "tuner/measure/statistics.hpp"
#include "tuner/support/clock.hpp"
#include "tuner/support/files.hpp"
#include "tuner/worker/meter_job.hpp"

namespace cltune {
namespace {

constexpr std::size_t kMostKeptPrograms = 24;
constexpr double kContenderRatio = 1.3;
constexpr std::size_t kLeastRounds = 7;
constexpr std::size_t kUsualRounds = 41;
constexpr std::size_t kMostRounds = 401;

std::string expected_prefix(const std::string& folder, std::size_t fixture) {
  return fmt::format("{}/{}-", folder, fixture);
}

/// Noise only adds time, so a candidate is dropped on its fastest run, never on a slow one.
bool has_enough_samples(const std::vector<double>& samples_ms, std::optional<double> best_ms) {
  const double fastest = std::ranges::min(samples_ms);
  const double spent_ms = std::accumulate(samples_ms.begin(), samples_ms.end(), 0.0);
  if (best_ms && fastest > 5 * *best_ms && spent_ms > 20) return true;
  if (best_ms && fastest > kContenderRatio * *best_ms && samples_ms.size() >= 2) return true;
  return samples_ms.size() >= (spent_ms > 500 ? 3 : 7);
}

void record_usage(const KernelUsage& usage, Outcome& outcome) {
  const auto record = [&](const char* metric, std::optional<double> value) {
    if (value) outcome.observations.push_back({"build", metric, *value, Source::compiler});
  };
  record("registers", usage.registers);
  record("spilled_bytes", usage.spilled_bytes);
  record("private_bytes", usage.private_bytes);
  record("local_bytes", usage.local_bytes);
}

}  // namespace

TestRig::TestRig(const Device& device, TunerLink& link)
    : device_(device),
      link_(link),
      on_host_(device.runs_on_host()),
      runtime_(device),
      harness_(runtime_),
      stopwatch_(runtime_, harness_) {}

void TestRig::cache_programs(bool is_wanted) {
  cache_.reset();
  if (is_wanted) cache_.emplace(ProgramCache::default_folder());
}

void TestRig::keep_on_disk(const Program& program, const BuiltProgram& built) {
  if (!cache_ || !built) return;
  const std::string key = ProgramCache::key_of(program, runtime_.target());
  try {
    if (!cache_->find(key)) cache_->keep(key, Runtime::binary_of(built));
  } catch (const Error&) {
    // It is compiled again when it is next needed.
  }
}

void TestRig::load(const std::vector<Plan>& references, const std::string& expected_folder) {
  link_.report_building();
  fixtures_.clear();
  last_run_.reset();
  kept_programs_.clear();
  reference_programs_.clear();
  for (const Plan& reference : references) fixtures_.emplace_back(runtime_, harness_, reference);
  expected_folder_ = expected_folder;
  if (!expected_folder.empty()) return;
  for (const Plan& reference : references) {
    for (const auto* buffers : {&reference.buffers, &reference.narrow_buffers}) {
      for (const BufferPlan& buffer : *buffers) {
        if (buffer.role != BufferRole::scratch) harness_.prepare(buffer.type, on_host_);
      }
    }
    for (std::size_t i = 0; i < reference.narrow_buffers.size(); ++i) {
      const BufferPlan& narrow = reference.narrow_buffers[i];
      if (narrow.is_output()) harness_.prepare_errors(narrow.type, reference.buffers[i].type);
    }
    reference_programs_.emplace_back(
        reference.program, reference.launches.empty() ? nullptr : build(reference.program));
    keep_on_disk(reference.program, reference_programs_.back().second);
  }
  if (on_host_) compute_expected_outputs();
}

void TestRig::compute_expected_outputs() {
  for (std::size_t i = 0; i < fixtures_.size(); ++i) {
    if (fixtures_[i].has_expected_outputs()) continue;
    link_.work_on(std::nullopt);
    link_.report_running();
    fixtures_[i].compute_expected_outputs(reference_programs_[i].second);
  }
}

void TestRig::save_expected(const std::string& folder) {
  if (!on_host_) link_.wait_for_device();
  compute_expected_outputs();
  for (std::size_t i = 0; i < fixtures_.size(); ++i) {
    fixtures_[i].save_expected_outputs(expected_prefix(folder, i));
  }
}

BuiltProgram TestRig::build(const Program& program) {
  link_.report_building();
  for (const KeptPrograms* kept : {&reference_programs_, &kept_programs_}) {
    for (const auto& [source, built] : *kept) {
      if (built && source == program) return built;
    }
  }
  if (BuiltProgram loaded = cache_ ? cache_->load(runtime_, program) : nullptr) return loaded;
  return runtime_.build(program);
}

void TestRig::verify(const BuiltProgram& program, const Plan& plan, Fixture& fixture) {
  // PoCL compiles at the first launch, which is part of the build as far as time-outs go.
  const bool compiles_at_launch = runtime_.target().runtime == "pocl";
  const std::vector<DeviceBuffer> buffers = fixture.reset(plan);
  if (&fixture == &fixtures_.front()) last_run_ = program;
  compiles_at_launch ? link_.report_building() : link_.report_running();
  const Execution execution = runtime_.enqueue(program, plan.launches, buffers);
  while (compiles_at_launch && !execution.has_started()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  link_.report_running();
  execution.wait();
  if (const auto fault = fixture.find_fault()) {
    throw WrongResult((&fixture == &fixtures_.front() ? "" : "in an exact check, ") + *fault);
  }
}

void TestRig::verify(const BuiltProgram& program, const Candidate& candidate) {
  // The small exact checks go first.
  for (std::size_t i = candidate.size(); i-- > 0;) {
    if (!candidate[i].launches.empty()) verify(program, candidate[i], fixtures_[i]);
  }
}

BuiltProgram TestRig::prepare(const Candidate& candidate) {
  BuiltProgram program = build(candidate.front().program);
  if (on_host_) verify(program, candidate);
  return program;
}

std::vector<BuiltProgram> TestRig::prepare_all(const std::vector<Candidate>& candidates) {
  std::vector<BuiltProgram> programs;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    link_.work_on(i);
    programs.push_back(prepare(candidates[i]));
  }
  link_.wait_for_device();
  compute_expected_outputs();
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    link_.work_on(i);
    if (!on_host_) verify(programs[i], candidates[i]);
  }
  return programs;
}

std::vector<DeviceBuffer> TestRig::set_up(const BuiltProgram& program, const Plan& plan) {
  std::vector<DeviceBuffer> buffers = fixtures_.front().buffers_for(plan);
  const std::vector<Launch> setup = launches_where(plan.launches, true);
  if (!setup.empty() && last_run_ != program) runtime_.enqueue(program, setup, buffers).wait();
  last_run_ = program;
  return buffers;
}

double TestRig::time_ms(const BuiltProgram& program, const Plan& plan) {
  link_.report_running();
  const std::vector<DeviceBuffer> buffers = set_up(program, plan);
  const std::vector<Launch> timed = launches_where(plan.launches, false);
  return stopwatch_.time_ms([&] { fixtures_.front().restore_updated(); },
                            [&] { return runtime_.enqueue(program, timed, buffers); });
}

void TestRig::run_many(const BuiltProgram& program, const Plan& plan, std::size_t runs) {
  const std::vector<DeviceBuffer> buffers = set_up(program, plan);
  std::vector<BoundLaunch> once;
  for (const Launch& launch : launches_where(plan.launches, false)) {
    once.push_back(Runtime::bind(program, launch, buffers));
  }
  if (std::ranges::count(plan.buffers, BufferRole::inout, &BufferPlan::role) > 0) {
    // Its own results would soon be sorted or infinite, and take other work than real data do.
    for (std::size_t run = 0; run < runs; ++run) {
      fixtures_.front().restore_updated();
      runtime_.enqueue(once);
    }
    runtime_.finish();
    return;
  }
  std::vector<BoundLaunch> all;
  for (std::size_t run = 0; run < runs; ++run) all.insert(all.end(), once.begin(), once.end());
  // The runs have a queue of their own, and the buffers may still be being poisoned.
  runtime_.finish();
  runtime_.run_untimed(all);
}

MeterReadings TestRig::meter(const std::vector<Candidate>& candidates, const Metering& metering) {
  const std::vector<BuiltProgram> programs = prepare_all(candidates);
  std::vector<RunMany> runners;
  runners.reserve(candidates.size());
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    runners.emplace_back(
        [&, i](std::size_t runs) { run_many(programs[i], candidates[i].front(), runs); });
  }
  return take_readings(device_, metering, runners, link_);
}

void TestRig::check(const Candidate& candidate) {
  link_.work_on(0);
  const BuiltProgram program = prepare(candidate);
  if (on_host_) return;
  link_.wait_for_device();
  compute_expected_outputs();
  link_.work_on(0);
  verify(program, candidate);
}

Outcome TestRig::prebuilt_trial(const Candidate& candidate, const std::string& binary_path,
                                const Metering& metering, MeterReadings& readings) {
  const std::string binary = read_file(binary_path);
  link_.work_on(0);
  link_.wait_for_device();
  BuiltProgram program;
  link_.without_interruption([&] { program = runtime_.load(binary); });
  link_.report_running();
  for (std::size_t i = 0; i < fixtures_.size(); ++i) {
    fixtures_[i].load_expected_outputs(expected_prefix(expected_folder_, i));
  }
  verify(program, candidate);
  // Taking turns with other designs would program the chip for each run, so all runs are here.
  const auto start = std::chrono::steady_clock::now();
  std::vector<double> samples_ms;
  while (samples_ms.size() < (seconds_since(start) < 1 ? kUsualRounds : kLeastRounds)) {
    samples_ms.push_back(time_ms(program, candidate.front()));
  }
  const Interval interval = median_interval(samples_ms);
  const double transfer_ms = fixtures_.front().time_transfers_ms();
  readings =
      take_readings(device_, metering,
                    {[&](std::size_t runs) { run_many(program, candidate.front(), runs); }}, link_);
  return {.observations = {{"run", "time_ms", median(samples_ms)},
                           {"run", "time_low_ms", interval.low},
                           {"run", "time_high_ms", interval.high},
                           {"run", "transfer_ms", transfer_ms}}};
}

Outcome TestRig::trial(const Candidate& candidate) {
  const auto start = std::chrono::steady_clock::now();
  link_.work_on(0);
  const BuiltProgram program = prepare(candidate);
  const double build_s = seconds_since(start);
  const std::optional<double> best_ms = link_.wait_for_device();
  compute_expected_outputs();
  link_.work_on(0);
  if (!on_host_) verify(program, candidate);

  const Plan& plan = candidate.front();
  std::vector<double> samples_ms;
  do {
    samples_ms.push_back(time_ms(program, plan));
  } while (!runtime_.target().emulated && !has_enough_samples(samples_ms, best_ms));

  const double result_ms =
      samples_ms.size() > 2 ? median(samples_ms) : std::ranges::min(samples_ms);
  if (!best_ms || result_ms < kContenderRatio * *best_ms) {
    // The first candidate, which is the baseline, always stays.
    if (kept_programs_.size() == kMostKeptPrograms)
      kept_programs_.erase(kept_programs_.begin() + 1);
    kept_programs_.emplace_back(plan.program, program);
    keep_on_disk(plan.program, program);
  }
  Outcome outcome{
      .observations = {{"build", "time_s", build_s},
                       {"run", "time_ms", result_ms},
                       {"run", "fastest_ms", std::ranges::min(samples_ms)},
                       {"run", "samples", static_cast<double>(samples_ms.size())},
                       {"run", "host_clock", stopwatch_.uses_host_clock() ? 1.0 : 0.0}}};
  if (const auto error = fixtures_.front().last_error()) {
    outcome.observations.push_back({"check", "error", *error});
  }
  if (const std::size_t unwritten = fixtures_.front().unwritten_by_reference(); unwritten > 0) {
    outcome.observations.push_back({"check", "unwritten", static_cast<double>(unwritten)});
  }
  record_usage(runtime_.usage(program, plan.launches), outcome);
  return outcome;
}

Outcome TestRig::confirm(const std::vector<Candidate>& candidates, Allowance allowance,
                         std::vector<std::vector<double>>& samples_ms) {
  const std::size_t count = candidates.size();
  const std::vector<BuiltProgram> programs = prepare_all(candidates);
  samples_ms.assign(count, {});
  const auto start = std::chrono::steady_clock::now();
  const std::size_t least_rounds = runtime_.target().emulated ? 1 : kLeastRounds;
  const auto wants_round = [&](std::size_t round) {
    const double spent_s = seconds_since(start);
    if (round < least_rounds || (round < kUsualRounds && spent_s < allowance.usual_s)) return true;
    return round < kMostRounds && spent_s < allowance.longest_s && !runtime_.target().emulated &&
           !has_clear_winner(samples_ms);
  };
  for (std::size_t round = 0; wants_round(round); ++round) {
    for (std::size_t turn = 0; turn < count; ++turn) {
      // Each round starts one further on, so that no candidate always has the same place.
      const std::size_t i = (round + turn) % count;
      const Plan& plan = candidates[i].front();
      link_.work_on(i);
      samples_ms[i].push_back(time_ms(programs[i], plan));
    }
  }
  link_.work_on(std::nullopt);
  link_.report_running();
  return {.observations = {{"confirm", "transfer_ms", fixtures_.front().time_transfers_ms()}}};
}

bool TestRig::is_healthy() {
  try {
    std::array<std::byte, 4> bytes{};
    runtime_.finish();
    runtime_.write(runtime_.allocate(bytes.size()), bytes);
    return true;
  } catch (const OpenClError&) {
    return false;
  }
}

}  // namespace cltune
