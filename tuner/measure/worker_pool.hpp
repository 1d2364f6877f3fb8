#pragma once

#include <deque>

#include "tuner/device/device.hpp"
#include "tuner/measure/device_lock.hpp"
#include "tuner/measure/job_runner.hpp"

namespace cltune {

/// Runs jobs for one device in worker processes, and survives whatever they do.
///
/// Workers build in parallel and take turns on the device. While anyone on the machine times on
/// the CPU, the builders are stopped and no other device is timed. Neither that nor waiting counts
/// against a time-out.
class WorkerPool final : public JobRunner {
 public:
  WorkerPool(Device device, std::size_t jobs);
  ~WorkerPool() override;

  void reset(double buffer_bytes, Timeouts timeouts) override;
  [[nodiscard]] std::size_t size() const override { return slots_.size(); }
  [[nodiscard]] std::size_t pending() const override;
  [[nodiscard]] bool has_ready_worker(const Bench& bench) const override;
  void start_jobs() override;
  [[nodiscard]] std::vector<JobResult> advance() override;
  void watch(WaitList& list) override;
  /// Waits for a binary that is being loaded, since an FPGA must not be left half programmed.
  void cancel() override;

 private:
  struct Slot;

  void enqueue(Job job) override;
  [[nodiscard]] Slot* idle_slot_for(const Bench& bench) const;
  void take_messages(Slot& slot);
  void handle_message(Slot& slot, const Json& message);
  void handle_death(Slot& slot);
  void charge_time();
  void arbitrate();
  void finish(Slot& slot, JobResult result, bool worker_is_fit);
  [[nodiscard]] bool try_to_lock();
  void unlock();
  [[nodiscard]] bool is_timing_on_host() const;

  Device device_;
  std::size_t jobs_;
  Timeouts timeouts_;
  DeviceLock device_lock_;
  DeviceLock host_lock_;

  std::vector<std::unique_ptr<Slot>> slots_;
  /// Jobs not yet started, each with the number of times that the machine has failed it.
  std::deque<std::pair<Job, int>> queue_;
  std::deque<Slot*> waiting_;
  Slot* holder_ = nullptr;
  std::vector<JobResult> finished_;
};

}  // namespace cltune
