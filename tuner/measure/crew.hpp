#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <set>

#include "tuner/device/device.hpp"
#include "tuner/measure/device_lock.hpp"
#include "tuner/measure/job_runner.hpp"

namespace cltune {

/// Where identical devices share a search, a trial's stage "run" has a number for the one that it
/// ran on under this metric.
inline constexpr std::string_view kDeviceMetric = "device";

/// Identical devices as one. A trial goes to any that is free, and every other job to the first,
/// the judge. A device that fails is left out, and its jobs go to the others.
class Crew final : public JobRunner {
 public:
  struct Options {
    /// Workers for each device; 0 shares out the cores.
    std::size_t jobs = 0;
    /// Once it is set, failures are not reported: the same signal may have caused them.
    const std::atomic<bool>* stop = nullptr;
    std::function<void(const std::string&)> note;
  };

  Crew(const std::vector<Device>& devices, Options options);

  /// The workers of all, however few of them memory allows.
  [[nodiscard]] std::size_t workers() const { return workers_; }
  /// Whether all members are one piece of hardware.
  [[nodiscard]] bool is_one_device() const { return is_one_device_; }

  void reset(double buffer_bytes, Timeouts timeouts) override;
  [[nodiscard]] std::size_t size() const override;
  [[nodiscard]] std::size_t pending() const override;
  [[nodiscard]] bool has_ready_worker(const Bench& bench) const override;
  void start_jobs() override;
  /// From giving results until the next call, it keeps this machine's CPU from being timed, since
  /// the caller then works on them. It holds them back during such a timing, but only briefly.
  [[nodiscard]] std::vector<JobResult> advance() override;
  void watch(WaitList& list) override;
  void cancel() override;

 private:
  struct Member;
  struct Errand {
    Job job;
    /// The members on which the machine has failed it.
    std::set<const Member*> failed_on;
  };
  struct Member {
    Device device;
    std::unique_ptr<JobRunner> runner;
    /// By the ids that its runner knows.
    std::map<std::size_t, Errand> errands;
    /// Until the next reset.
    bool is_out = false;
    bool was_excused = false;
    int faults_in_a_row = 0;

    [[nodiscard]] std::size_t free_slots() const;
  };

  void enqueue(Job job) override;
  [[nodiscard]] Member* member_for(const Errand& errand);
  [[nodiscard]] bool has_untried_member(const Errand& errand) const;
  void dispatch();
  [[nodiscard]] bool may_give_results();
  void take(Member& member, JobResult result);
  void leave_out(Member& member, const std::string& why);
  [[nodiscard]] std::size_t members_in() const;
  [[nodiscard]] bool is_stopping() const { return options_.stop != nullptr && *options_.stop; }

  Options options_;
  std::deque<Member> members_;
  std::size_t workers_ = 0;
  bool is_one_device_ = true;
  std::deque<Errand> queue_;
  std::vector<JobResult> finished_;
  std::chrono::steady_clock::time_point first_finished_;
  /// Of the last member. It is thrown once all that had finished is given.
  std::optional<DeviceFailure> failure_;
  /// Why members are out. That is worth a note only once another has done better.
  std::vector<std::pair<Member*, std::string>> excuses_;
  std::size_t next_ticket_ = 0;
  DeviceLock host_lock_{"host"};
};

}  // namespace cltune
