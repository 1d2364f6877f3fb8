#pragma once

#include <algorithm>
#include <chrono>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "tuner/device/device.hpp"
#include "tuner/measure/device_lock.hpp"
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
  /// Null means what the pool has loaded.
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

/// Runs jobs for one device in worker processes, and survives whatever they do.
///
/// Workers build in parallel and take turns on the device. While anyone on the machine times on
/// the CPU, the builders are stopped, and neither that nor waiting counts against a time-out.
class WorkerPool {
 public:
  WorkerPool(Device device, std::size_t jobs);
  ~WorkerPool();
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;

  /// Sets what the next jobs are checked against, and drops any that are pending.
  /// With `expected_folder`, the reference's outputs are read from there and nothing is built.
  void load(const std::vector<Plan>& references, Timeouts timeouts,
            std::string expected_folder = {});
  /// The same for jobs that bring their own benches, so that several cases run at once. None of
  /// those may need more memory than `largest` do.
  void load_for_benches(const std::vector<std::vector<Plan>>& largest, Timeouts timeouts);
  /// Lets candidates that are clearly slower than this stop early.
  void note_time(double time_ms);

  [[nodiscard]] std::size_t size() const { return slots_.size(); }
  [[nodiscard]] std::size_t pending() const;

  /// Whether an idle worker has the bench set up, which would take another a build and a run.
  [[nodiscard]] bool has_ready_worker(const Bench& bench) const;

  void submit(Job job);
  /// Hands submitted jobs to idle workers now, and not at the next poll.
  void start_jobs();
  /// Throws DeviceFailure.
  [[nodiscard]] std::vector<JobResult> poll(std::chrono::milliseconds patience);
  /// Waits for a binary that is being loaded, since an FPGA must not be left half programmed.
  void cancel();

 private:
  struct Slot;

  void resize(std::size_t workers);
  [[nodiscard]] Slot* idle_slot_for(const Bench& bench) const;
  void take_messages(Slot& slot);
  void handle_message(Slot& slot, const Json& message);
  void handle_death(Slot& slot);
  void charge_time();
  void arbitrate();
  void finish(Slot& slot, JobResult result, bool worker_is_fit);
  void wait(std::chrono::milliseconds at_most);

  Device device_;
  std::size_t jobs_;
  Timeouts timeouts_;
  DeviceLock device_lock_;
  DeviceLock host_lock_;

  std::shared_ptr<Bench> loaded_;
  std::vector<std::unique_ptr<Slot>> slots_;
  /// Jobs not yet started, each with the number of times that the machine has failed it.
  std::deque<std::pair<Job, int>> queue_;
  std::deque<Slot*> waiting_;
  Slot* holder_ = nullptr;
  std::vector<JobResult> finished_;
  std::chrono::steady_clock::time_point last_charge_;
};

}  // namespace cltune
