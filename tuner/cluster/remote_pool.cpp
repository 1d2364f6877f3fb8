#include "tuner/cluster/remote_pool.hpp"

#include "tuner/measure/memory_budget.hpp"

namespace cltune {

RemotePool::RemotePool(Switchboard& switchboard, Device device, std::size_t jobs)
    : switchboard_(switchboard),
      device_(std::move(device)),
      jobs_(jobs),
      line_(switchboard.open_line()) {
  send("open", {{"device", device_},
                {"jobs", jobs},
                {"sharers", device_.placement.sharers},
                {"seat", device_.placement.seat}});
}

RemotePool::~RemotePool() {
  send("close");
  switchboard_.close_line(line_);
}

void RemotePool::send(const std::string& verb, Json fields) {
  fields["round"] = round_;
  switchboard_.send(device_.placement.rank, line_, verb, std::move(fields));
}

void RemotePool::reset(double buffer_bytes, Timeouts timeouts) {
  cancel();
  benches_.clear();
  ready_.clear();
  size_ = std::min(jobs_, most_workers(buffer_bytes, device_));
  send("reset",
       {{"buffer_bytes", buffer_bytes}, {"run_s", timeouts.run_s}, {"build_s", timeouts.build_s}});
}

bool RemotePool::has_ready_worker(const Bench& bench) const {
  return std::ranges::count(ready_, &bench) > 0;
}

void RemotePool::enqueue(Job job) {
  const std::size_t bench = std::ranges::find(benches_, job.bench) - benches_.begin();
  if (bench == benches_.size()) {
    benches_.push_back(job.bench);
    switchboard_.send_data(device_.placement.rank, job.bench);
    send("bench", {{"plans", job.bench->references.message().at("plans")}});
  }
  running_[job.id] = job.bench.get();
  if (const auto same = std::ranges::find(ready_, job.bench.get()); same != ready_.end()) {
    ready_.erase(same);
  } else if (!ready_.empty() && ready_.size() + running_.size() > size_) {
    ready_.pop_front();
  }
  send("job", {{"job", job}, {"bench", bench}, {"best_ms", json_or_null(job.bench->best_ms)}});
}

std::vector<JobResult> RemotePool::advance() {
  std::vector<JobResult> done;
  for (const Json& message : switchboard_.receive(line_)) {
    if (message.at("round") != round_) continue;
    if (message.contains("failure")) {
      failure_ = message.at("failure");
      continue;
    }
    const JobResult& result = done.emplace_back(message.at("result").get<JobResult>());
    Bench* bench = running_.extract(result.id).mapped();
    if (const auto time_ms = result.outcome.time_ms()) bench->note_time(*time_ms);
    ready_.push_back(bench);
  }
  if (failure_.empty()) failure_ = switchboard_.why_gone(device_.placement.rank);
  // What was finished before the failure is not lost.
  if (done.empty() && !failure_.empty()) throw DeviceFailure(failure_);
  return done;
}

void RemotePool::cancel() {
  ++round_;
  running_.clear();
  failure_.clear();
  send("cancel");
}

}  // namespace cltune
