#include "tuner/measure/crew.hpp"

#include "tuner/measure/device_host.hpp"
#include "tuner/support/child_process.hpp"
#include "tuner/support/clock.hpp"
#include "tuner/support/hash.hpp"

namespace cltune {
namespace {

constexpr int kMostFaultsInARow = 3;
/// Longer would idle the other devices, and risk trials that are done.
constexpr double kMostSecondsHeldBack = 0.25;

std::size_t share_of_cores(const Device& device, const std::vector<Device>& crew) {
  const Placement& placement = device.placement;
  const auto in_rank = static_cast<std::size_t>(std::ranges::count_if(
      crew, [&](const Device& other) { return other.placement.rank == placement.rank; }));
  const std::size_t cores = placement.cores > 0 ? placement.cores : usable_cores();
  return std::max<std::size_t>(1, cores / in_rank);
}

double number_of_device(const Device& device) {
  constexpr int kHexadecimal = 16;
  return static_cast<double>(
      std::stoul(fingerprint(device.address()).substr(0, 7), nullptr, kHexadecimal));
}

std::string name_in_crew(const Device& device) {
  const Placement& placement = device.placement;
  if (placement.node.empty()) return fmt::format("{} ({})", device.target.name, device.hardware);
  return fmt::format("{} of rank {} on {}", device.target.name, placement.rank, placement.node);
}

}  // namespace

std::size_t Crew::Member::free_slots() const {
  return is_out ? 0 : runner->size() - std::min(runner->size(), errands.size());
}

Crew::Crew(const std::vector<Device>& devices, Options options) : options_(std::move(options)) {
  for (const Device& device : devices) {
    const std::size_t jobs = options_.jobs > 0 ? options_.jobs : share_of_cores(device, devices);
    members_.push_back({device, open_runner(device, jobs)});
    workers_ += jobs;
    is_one_device_ = is_one_device_ && device.address() == devices.front().address();
  }
}

void Crew::reset(double buffer_bytes, Timeouts timeouts) {
  cancel();
  excuses_.clear();
  for (Member& member : members_) {
    member.runner->reset(buffer_bytes, timeouts);
    // Other ranks may have all the workers that the device can hold.
    member.is_out = member.runner->size() == 0;
    member.faults_in_a_row = 0;
  }
}

std::size_t Crew::size() const {
  std::size_t slots = 0;
  for (const Member& member : members_) slots += member.is_out ? 0 : member.runner->size();
  return slots;
}

std::size_t Crew::pending() const {
  std::size_t count = queue_.size() + finished_.size() + (failure_ ? 1 : 0);
  for (const Member& member : members_) count += member.errands.size();
  return count;
}

std::size_t Crew::members_in() const {
  return std::ranges::count(members_, false, &Member::is_out);
}

bool Crew::has_ready_worker(const Bench& bench) const {
  return std::ranges::any_of(members_, [&](const Member& member) {
    return member.free_slots() > 0 && member.runner->has_ready_worker(bench);
  });
}

void Crew::enqueue(Job job) {
  queue_.push_back({std::move(job)});
  dispatch();
}

void Crew::start_jobs() {
  for (Member& member : members_) member.runner->start_jobs();
}

Crew::Member* Crew::member_for(const Errand& errand) {
  if (errand.job.kind != Job::Kind::trial) {
    return &*std::ranges::find(members_, false, &Member::is_out);
  }
  const bool is_choosy = !errand.failed_on.empty() && has_untried_member(errand);
  const auto fitness = [&](const Member& member) {
    return std::pair(member.runner->has_ready_worker(*errand.job.bench), member.free_slots());
  };
  Member* chosen = nullptr;
  for (Member& member : members_) {
    if (member.free_slots() == 0 || (is_choosy && errand.failed_on.contains(&member))) continue;
    if (chosen == nullptr || fitness(member) > fitness(*chosen)) chosen = &member;
  }
  return chosen;
}

bool Crew::has_untried_member(const Errand& errand) const {
  return std::ranges::any_of(members_, [&](const Member& member) {
    return !member.is_out && !errand.failed_on.contains(&member);
  });
}

void Crew::dispatch() {
  for (Errand& errand : std::exchange(queue_, {})) {
    Member* member = member_for(errand);
    if (member == nullptr) {
      queue_.push_back(std::move(errand));
      continue;
    }
    Job job = errand.job;
    job.id = next_ticket_++;
    member->errands[job.id] = std::move(errand);
    member->runner->submit(std::move(job));
  }
}

void Crew::leave_out(Member& member, const std::string& why) {
  member.is_out = true;
  member.runner->cancel();
  for (auto& [ticket, errand] : std::exchange(member.errands, {})) {
    queue_.push_front(std::move(errand));
  }
  excuses_.emplace_back(&member, why);
}

void Crew::take(Member& member, JobResult result) {
  const Status status = result.outcome.status;
  if (status != Status::ok && is_stopping()) return;
  Errand errand = std::move(member.errands.extract(result.id).mapped());
  const bool is_trial = errand.job.kind == Job::Kind::trial;
  if (status == Status::machine_fault && is_trial) {
    errand.failed_on.insert(&member);
    if (++member.faults_in_a_row >= kMostFaultsInARow && members_in() > 1) {
      leave_out(member, result.outcome.message);
    }
    if (has_untried_member(errand)) {
      queue_.push_back(std::move(errand));
      return;
    }
  } else if (status != Status::machine_fault) {
    member.faults_in_a_row = 0;
    for (const auto& [other, why] : std::exchange(excuses_, {})) {
      if (std::exchange(other->was_excused, true)) continue;
      options_.note(fmt::format("going on without {}: {}", name_in_crew(other->device), why));
    }
  }
  if (is_trial && !is_one_device_) {
    result.outcome.observations.push_back(
        {"run", std::string(kDeviceMetric), number_of_device(member.device)});
  }
  result.id = errand.job.id;
  if (finished_.empty()) first_finished_ = std::chrono::steady_clock::now();
  finished_.push_back(std::move(result));
}

bool Crew::may_give_results() {
  if (host_lock_.try_share()) return true;
  if (!is_stopping() && seconds_since(first_finished_) < kMostSecondsHeldBack) return false;
  host_lock_.release();
  return true;
}

std::vector<JobResult> Crew::advance() {
  // While there are results to give, this is our place in line.
  if (finished_.empty()) host_lock_.release();
  for (Member& member : members_) {
    if (member.is_out) continue;
    try {
      for (JobResult& result : member.runner->advance()) {
        if (!member.is_out) take(member, std::move(result));
      }
    } catch (const DeviceFailure& failure) {
      if (is_stopping()) continue;
      if (members_in() > 1) {
        leave_out(member, failure.what());
      } else if (!failure_) {
        failure_ = failure;
      }
    }
  }
  if (failure_ && finished_.empty()) throw DeviceFailure(*std::exchange(failure_, std::nullopt));
  dispatch();
  start_jobs();
  if (finished_.empty() || !may_give_results()) return {};
  return std::exchange(finished_, {});
}

void Crew::watch(WaitList& list) {
  for (Member& member : members_) {
    if (!member.is_out) member.runner->watch(list);
  }
  if (!finished_.empty()) list.at_most(std::chrono::milliseconds(2));
}

void Crew::cancel() {
  for (Member& member : members_) {
    member.runner->cancel();
    member.errands.clear();
  }
  queue_.clear();
  finished_.clear();
  failure_.reset();
  host_lock_.release();
}

}  // namespace cltune
