#pragma once

#include <deque>
#include <vector>

#include "tuner/measure/job.hpp"
#include "tuner/runtime/program_cache.hpp"
#include "tuner/worker/fixture.hpp"
#include "tuner/worker/stopwatch.hpp"
#include "tuner/worker/tuner_link.hpp"

namespace cltune {

/// A candidate's results differ from the reference's, or it touched what it must not.
class WrongResult : public Error {
 public:
  using Error::Error;
};

/// Builds, verifies and times candidates on one device.
class TestRig {
 public:
  /// One plan for each reference.
  using Candidate = std::vector<Plan>;

  TestRig(const Device& device, TunerLink& link);

  /// As Job::caches_programs.
  void cache_programs(bool is_wanted);

  /// With `expected_folder`, takes the outputs that save_expected() left there, and builds nothing.
  void load(const std::vector<Plan>& references, const std::string& expected_folder);
  void save_expected(const std::string& folder);

  /// Throws WrongResult.
  void check(const Candidate& candidate);
  [[nodiscard]] Outcome prebuilt_trial(const Candidate& candidate, const std::string& binary_path,
                                       const Metering& metering, MeterReadings& readings);

  [[nodiscard]] Outcome trial(const Candidate& candidate);

  /// Fills `samples_ms` with each candidate's time in each round.
  [[nodiscard]] Outcome confirm(const std::vector<Candidate>& candidates, Allowance allowance,
                                std::vector<std::vector<double>>& samples_ms);

  [[nodiscard]] MeterReadings meter(const std::vector<Candidate>& candidates,
                                    const Metering& metering);

  /// Whether the context still works after a failure.
  [[nodiscard]] bool is_healthy();

 private:
  using KeptPrograms = std::vector<std::pair<Program, BuiltProgram>>;

  [[nodiscard]] BuiltProgram build(const Program& program);
  void keep_on_disk(const Program& program, const BuiltProgram& built);
  void compute_expected_outputs();
  /// Builds the candidate. On the CPU, where workers run side by side, also verifies it.
  [[nodiscard]] BuiltProgram prepare(const Candidate& candidate);
  void verify(const BuiltProgram& program, const Plan& plan, Fixture& fixture);
  void verify(const BuiltProgram& program, const Candidate& candidate);
  /// Builds and verifies them all, and takes the device.
  [[nodiscard]] std::vector<BuiltProgram> prepare_all(const std::vector<Candidate>& candidates);
  /// The plan's buffers, once its setup launches have run.
  [[nodiscard]] std::vector<DeviceBuffer> set_up(const BuiltProgram& program, const Plan& plan);
  [[nodiscard]] double time_ms(const BuiltProgram& program, const Plan& plan);
  void run_many(const BuiltProgram& program, const Plan& plan, std::size_t runs);

  Device device_;
  TunerLink& link_;
  bool on_host_;
  Runtime runtime_;
  Harness harness_;
  Stopwatch stopwatch_;
  /// The case itself, then the exact checks.
  std::deque<Fixture> fixtures_;
  /// One for each fixture.
  KeptPrograms reference_programs_;
  std::string expected_folder_;
  /// Programs that a confirmation is likely to ask for again.
  KeptPrograms kept_programs_;
  std::optional<ProgramCache> cache_;
  /// Its setup launches have filled the first fixture's scratch buffers.
  BuiltProgram last_run_;
};

}  // namespace cltune
