#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "tuner/measure/metering.hpp"
#include "tuner/measure/packed_plans.hpp"
#include "tuner/space/named_values.hpp"
#include "tuner/space/trial.hpp"
#include "tuner/support/error.hpp"

namespace cltune {

/// The device could not be opened or the reference failed, so no candidate can be judged.
class DeviceFailure : public Error {
 public:
  using Error::Error;
};

struct Timeouts {
  double run_s = 10;
  double build_s = 120;
};

/// How long a confirmation may go on once it has enough rounds.
struct Allowance {
  double usual_s = 0;
  /// While noise leaves the winner in doubt.
  double longest_s = 0;
};

/// What the candidates of one case are checked against.
struct Bench {
  explicit Bench(const std::vector<Plan>& plans, std::string folder = {})
      : references(plans), expected_folder(std::move(folder)) {}
  explicit Bench(PackedPlans packed) : references(std::move(packed)) {}

  PackedPlans references;
  std::string expected_folder;
  /// Candidates that are clearly slower than this stop early.
  std::optional<double> best_ms;

  void note_time(double time_ms) { best_ms = std::min(best_ms.value_or(time_ms), time_ms); }
};

/// Work for one worker. Each candidate has one plan for each of its bench's references.
struct Job {
  enum class Kind : std::uint8_t {
    /// Build, verify and time one candidate.
    trial,
    /// Time the candidates again, in turns.
    confirm,
    /// Build and verify one candidate, without timing it.
    check,
    /// Write the reference's outputs to the folder `path`, for a device that cannot build it.
    save_expected,
    /// Load one candidate from the binary at `path`, then verify and time it.
    prebuilt,
    /// Time the packed network at `path`, untuned and tuned.
    network,
    /// Build and verify the candidates, and run them as `metering` says.
    energy,
  };

  std::size_t id = 0;
  Kind kind = Kind::trial;
  std::vector<std::vector<Plan>> candidates;
  Allowance allowance;
  std::string path;
  /// Null means what the runner has loaded.
  std::shared_ptr<Bench> bench;
  /// Whether references and contenders go through the cache of programs that networks start from.
  bool caches_programs = false;
  /// A prebuilt candidate and a network take this too.
  Metering metering;
};

struct JobResult {
  std::size_t id = 0;
  Outcome outcome;
  /// For a confirmation: each candidate's time in each round.
  std::vector<std::vector<double>> samples_ms;
  /// For a confirmation that failed: the candidate at fault.
  std::size_t culprit = 0;
  /// For a network: what each layer ran when tuned.
  std::vector<NamedValues> configs;
  MeterReadings readings;
};

// A job's bench is left out.
void to_json(Json& json, const Job& job);
void from_json(const Json& json, Job& job);
void to_json(Json& json, const JobResult& result);
void from_json(const Json& json, JobResult& result);

}  // namespace cltune
