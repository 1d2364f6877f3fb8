#pragma once

#include <chrono>

#include "tuner/measure/job.hpp"
#include "tuner/support/wait_list.hpp"

namespace cltune {

/// Runs jobs on one kind of device: this process's, another rank's, or several at once.
class JobRunner {
 public:
  JobRunner() = default;
  virtual ~JobRunner() = default;
  JobRunner(const JobRunner&) = delete;
  JobRunner& operator=(const JobRunner&) = delete;

  /// Sets what the next jobs are checked against, and drops any that are pending.
  /// With `expected_folder`, the reference's outputs are read from there and nothing is built.
  void load(const std::vector<Plan>& references, Timeouts timeouts,
            std::string expected_folder = {});
  /// The same for jobs that bring their own benches, so that several cases run at once. None of
  /// those may need more memory than `largest` do.
  void load_for_benches(const std::vector<std::vector<Plan>>& largest, Timeouts timeouts);
  /// Lets candidates that are clearly slower than this stop early.
  void note_time(double time_ms) { loaded_->note_time(time_ms); }

  void submit(Job job);
  /// Waits about `patience` for the first result. Throws DeviceFailure.
  [[nodiscard]] std::vector<JobResult> poll(std::chrono::milliseconds patience);

  /// Drops all jobs and benches, and makes room for benches whose buffers take that much.
  virtual void reset(double buffer_bytes, Timeouts timeouts) = 0;
  /// How many jobs it works on at once.
  [[nodiscard]] virtual std::size_t size() const = 0;
  [[nodiscard]] virtual std::size_t pending() const = 0;
  /// Whether an idle worker has the bench set up, which would take another a build and a run.
  [[nodiscard]] virtual bool has_ready_worker(const Bench& bench) const = 0;
  /// Hands submitted jobs to idle workers now, and not at the next poll.
  virtual void start_jobs() {}
  /// Does what is due without waiting, and gives what has finished. Throws DeviceFailure.
  [[nodiscard]] virtual std::vector<JobResult> advance() = 0;
  /// Adds what would give advance() something to do.
  virtual void watch(WaitList& list) = 0;
  virtual void cancel() = 0;

 private:
  /// The job has a bench.
  virtual void enqueue(Job job) = 0;

  std::shared_ptr<Bench> loaded_;
};

}  // namespace cltune
