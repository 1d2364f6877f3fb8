#pragma once

#include <deque>
#include <map>

#include "tuner/cluster/switchboard.hpp"
#include "tuner/device/device.hpp"
#include "tuner/measure/job_runner.hpp"

namespace cltune {

/// A WorkerPool in another rank. Once that rank is gone, advance() throws.
class RemotePool final : public JobRunner {
 public:
  RemotePool(Switchboard& switchboard, Device device, std::size_t jobs);
  ~RemotePool() override;

  void reset(double buffer_bytes, Timeouts timeouts) override;
  [[nodiscard]] std::size_t size() const override { return size_; }
  [[nodiscard]] std::size_t pending() const override { return running_.size(); }
  [[nodiscard]] bool has_ready_worker(const Bench& bench) const override;
  [[nodiscard]] std::vector<JobResult> advance() override;
  void watch(WaitList& list) override { switchboard_.watch(line_, list); }
  void cancel() override;

 private:
  void enqueue(Job job) override;
  void send(const std::string& verb, Json fields = Json::object());

  Switchboard& switchboard_;
  Device device_;
  std::size_t jobs_;
  std::size_t line_;
  std::size_t size_ = 0;
  /// Those that the rank has, which knows them by their places.
  std::vector<std::shared_ptr<Bench>> benches_;
  /// The bench of each job, by its id.
  std::map<std::size_t, Bench*> running_;
  /// A guess at those that idle workers have set up.
  std::deque<const Bench*> ready_;
  /// Counts the cancellations, so that what was under way at one is not taken for news.
  std::size_t round_ = 0;
  std::string failure_;
};

}  // namespace cltune
