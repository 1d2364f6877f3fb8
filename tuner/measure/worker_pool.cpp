#include "tuner/measure/worker_pool.hpp"

#include <algorithm>
#include <csignal>
#include <utility>

#include "tuner/measure/memory_budget.hpp"
#include "tuner/measure/worker_process.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/json.hpp"

namespace cltune {
namespace {

using PoolClock = std::chrono::steady_clock;

constexpr int kMachineFaultRetries = 2;

/// The reference may be far slower than any candidate, so short limits do not apply to it.
constexpr double kLeastPreparationSeconds = 600;

}  // namespace

struct WorkerPool::Slot {
  enum class Phase : std::uint8_t { idle, building, waiting, loading, running };

  std::unique_ptr<WorkerProcess> worker;
  /// What the worker has set up, and the time of its fastest candidate there.
  std::shared_ptr<Bench> bench;
  std::optional<double> best_ms;
  bool is_stopped = false;
  /// Until then it may not have arranged to die with us, and stopped it never would.
  bool has_spoken = false;

  Job job;
  int faults = 0;
  Phase phase = Phase::idle;
  /// The candidate that it works on; empty while it prepares the reference or the harness.
  std::optional<std::size_t> candidate;
  double phase_seconds = 0;
  PoolClock::time_point charged_until;

  void enter(Phase next) {
    phase = next;
    phase_seconds = 0;
    charged_until = PoolClock::now();
  }

  void set_stopped(bool stopped) {
    if (std::exchange(is_stopped, stopped) != stopped) {
      worker->process().signal_group(stopped ? SIGSTOP : SIGCONT);
    }
  }
};

WorkerPool::WorkerPool(Device device, std::size_t jobs)
    : device_(std::move(device)), jobs_(jobs), device_lock_(device_.hardware), host_lock_("host") {}

WorkerPool::~WorkerPool() {
  try {
    cancel();
  } catch (const Error&) {
    // The workers end with their slots.
  }
}

void WorkerPool::reset(double buffer_bytes, Timeouts timeouts) {
  cancel();
  timeouts_ = timeouts;
  slots_.resize(std::min(jobs_, most_workers(buffer_bytes, device_)));
  for (auto& slot : slots_) {
    if (!slot) slot = std::make_unique<Slot>();
    slot->bench.reset();
    slot->job = {};
  }
}

std::size_t WorkerPool::pending() const {
  return queue_.size() + finished_.size() + std::ranges::count_if(slots_, [](const auto& slot) {
           return slot->phase != Slot::Phase::idle;
         });
}

bool WorkerPool::has_ready_worker(const Bench& bench) const {
  const Slot* slot = idle_slot_for(bench);
  return slot != nullptr && slot->worker && slot->bench.get() == &bench;
}

void WorkerPool::enqueue(Job job) {
  queue_.emplace_back(std::move(job), 0);
}

void WorkerPool::cancel() {
  for (auto& slot : slots_) {
    while (slot->phase == Slot::Phase::loading) {
      slot->worker->wait(100);
      take_messages(*slot);
    }
    if (slot->phase != Slot::Phase::idle) *slot = Slot();
  }
  queue_.clear();
  waiting_.clear();
  finished_.clear();
  holder_ = nullptr;
  unlock();
}

WorkerPool::Slot* WorkerPool::idle_slot_for(const Bench& bench) const {
  const auto fitness = [&](const Slot& slot) {
    if (!slot.worker || !slot.bench) return 1;
    if (slot.bench.get() != &bench) return 0;
    // The worker that found the best still has it built.
    return slot.best_ms == bench.best_ms ? 3 : 2;
  };
  Slot* chosen = nullptr;
  for (const auto& slot : slots_) {
    if (slot->phase != Slot::Phase::idle) continue;
    if (chosen == nullptr || fitness(*slot) > fitness(*chosen)) chosen = slot.get();
  }
  return chosen;
}

void WorkerPool::start_jobs() {
  while (!queue_.empty()) {
    Slot* idle = idle_slot_for(*queue_.front().first.bench);
    if (idle == nullptr) return;
    Slot& slot = *idle;
    std::tie(slot.job, slot.faults) = std::move(queue_.front());
    queue_.pop_front();

    Json message{{"job", slot.job}};
    if (!slot.worker || slot.worker->process().poll()) {
      // A simulator's findings are the reason to use it.
      slot.worker = std::make_unique<WorkerProcess>(device_.target.runtime == "oclgrind",
                                                    device_.environment);
      slot.bench.reset();
      slot.has_spoken = false;
      message["device"] = device_;
    }
    if (std::exchange(slot.bench, slot.job.bench) != slot.job.bench) {
      slot.best_ms.reset();
      message["references"] = slot.bench->references.message();
      message["expected_folder"] = slot.bench->expected_folder;
    }
    slot.enter(Slot::Phase::building);
    slot.candidate.reset();
    slot.worker->channel().send(message);
  }
}

void WorkerPool::finish(Slot& slot, JobResult result, bool worker_is_fit) {
  std::erase(waiting_, &slot);
  if (holder_ == &slot) {
    holder_ = nullptr;
    unlock();
  }
  slot.set_stopped(false);
  (void)slot.worker->take_output();
  if (!worker_is_fit) slot.worker.reset();
  slot.phase = Slot::Phase::idle;

  // PoCL 5 now and then fails a program that another process is putting into its cache, and all
  // workers build the reference at once.
  const bool may_be_a_race = result.outcome.status == Status::build_failed && !slot.candidate;
  if (may_be_a_race) slot.worker.reset();
  if ((result.outcome.status == Status::machine_fault || may_be_a_race) &&
      slot.faults < kMachineFaultRetries) {
    queue_.emplace_back(std::move(slot.job), slot.faults + 1);
    return;
  }
  if (result.outcome.status != Status::ok && !slot.candidate) {
    slot.worker.reset();
    throw DeviceFailure("cannot set up {} and run the reference\n{}", device_.target.name,
                        result.outcome.message);
  }
  if (const auto time_ms = result.outcome.time_ms()) {
    slot.bench->note_time(*time_ms);
    if (slot.bench->best_ms == time_ms) slot.best_ms = time_ms;
  }
  result.id = slot.job.id;
  result.culprit = slot.candidate.value_or(0);
  finished_.push_back(std::move(result));
}

void WorkerPool::handle_message(Slot& slot, const Json& message) {
  slot.has_spoken = true;
  if (message.contains("result")) {
    finish(slot, message.at("result"), message.at("fit"));
    return;
  }
  const std::string phase = message.at("phase");
  slot.enter(phase == "building"  ? Slot::Phase::building
             : phase == "running" ? Slot::Phase::running
                                  : Slot::Phase::waiting);
  slot.candidate.reset();
  if (message.contains("candidate")) slot.candidate = message.at("candidate").get<std::size_t>();
  if (slot.phase == Slot::Phase::waiting) waiting_.push_back(&slot);
}

void WorkerPool::handle_death(Slot& slot) {
  const ExitStatus status = slot.worker->process().kill();
  const std::string output = slot.worker->take_output();
  // No kernel can cause these: they come from a person, or from a machine short of memory or disk.
  const bool is_machine_fault = status.signal == SIGKILL || status.signal == SIGTERM ||
                                status.signal == SIGINT || status.signal == SIGXFSZ ||
                                output.find("No space left on device") != std::string::npos;
  const std::string message =
      fmt::format("the worker {} while {}{}{}", status.describe(),
                  slot.phase == Slot::Phase::building ? "building" : "running",
                  output.empty() ? "" : ": ", output);
  finish(slot, {.outcome = {is_machine_fault ? Status::machine_fault : Status::crashed, message}},
         false);
}

void WorkerPool::take_messages(Slot& slot) {
  if (slot.phase == Slot::Phase::idle) return;
  const bool is_alive = slot.worker->channel().read(false);
  while (slot.phase != Slot::Phase::idle) {
    const auto message = slot.worker->channel().take();
    if (!message) break;
    handle_message(slot, *message);
  }
  if (!is_alive && slot.phase != Slot::Phase::idle) handle_death(slot);
}

void WorkerPool::charge_time() {
  const auto now = PoolClock::now();
  for (auto& slot : slots_) {
    const std::chrono::duration<double> gap = now - std::exchange(slot->charged_until, now);
    // A longer gap means that we were stopped, and maybe the workers too.
    const double seconds = std::min(gap.count(), 0.5);
    const bool is_building = slot->phase == Slot::Phase::building;
    if (slot->is_stopped || (!is_building && slot->phase != Slot::Phase::running)) continue;
    double limit = is_building ? timeouts_.build_s : timeouts_.run_s;
    // Under a meter, one step is many runs.
    if (slot->job.metering.rounds > 0) limit = std::max(limit, Timeouts().run_s);
    if (!slot->candidate) limit = std::max(limit, kLeastPreparationSeconds);
    if (slot->phase_seconds > limit) {
      const std::string stage = is_building ? "build" : "run";
      finish(*slot,
             {.outcome = {Status::timed_out,
                          fmt::format("the {} took longer than {:g} s", stage, limit),
                          {{stage, "limit_s", limit}}}},
             false);
    }
    slot->phase_seconds += seconds;
  }
}

bool WorkerPool::try_to_lock() {
  if (!device_lock_.try_acquire()) {
    host_lock_.release();
    return false;
  }
  // A driver keeps a core busy while it waits for its device, which a timing on the CPU would feel.
  if (device_.runs_on_host() || host_lock_.try_share()) return true;
  // Whoever has the CPU may be waiting for this device too.
  device_lock_.release();
  return false;
}

void WorkerPool::unlock() {
  device_lock_.release();
  host_lock_.release();
}

bool WorkerPool::is_timing_on_host() const {
  return holder_ != nullptr && device_.runs_on_host();
}

void WorkerPool::arbitrate() {
  // On the CPU, the caller's own work on a result would disturb the next timing.
  const bool may_start = !device_.runs_on_host() || finished_.empty();
  const bool starts = holder_ == nullptr && !waiting_.empty() && may_start && try_to_lock();
  if (starts) {
    holder_ = waiting_.front();
    waiting_.pop_front();
  } else if (holder_ == nullptr && (waiting_.empty() || !may_start)) {
    unlock();
  }
  const bool host_is_timing = is_timing_on_host() || host_lock_.is_held_elsewhere();
  for (auto& slot : slots_) {
    if (slot->phase == Slot::Phase::idle) continue;
    slot->set_stopped(host_is_timing && slot.get() != holder_ && slot->has_spoken);
  }
  if (starts) {
    holder_->enter(holder_->job.kind == Job::Kind::prebuilt ? Slot::Phase::loading
                                                            : Slot::Phase::running);
    holder_->worker->channel().send({{"best_ms", json_or_null(holder_->bench->best_ms)}});
  }
}

void WorkerPool::watch(WaitList& list) {
  for (auto& slot : slots_) {
    if (slot->phase == Slot::Phase::idle) continue;
    slot->worker->watch(list);
    // Other processes' locks can only be watched by looking, which a timing on the CPU would feel.
    list.at_most(std::chrono::milliseconds(is_timing_on_host() ? 50 : 4));
  }
}

std::vector<JobResult> WorkerPool::advance() {
  for (auto& slot : slots_) take_messages(*slot);
  charge_time();
  start_jobs();
  if (pending() > 0) arbitrate();
  if (is_timing_on_host()) return {};
  return std::exchange(finished_, {});
}

}  // namespace cltune
