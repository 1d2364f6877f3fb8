#include "tuner/measure/job_runner.hpp"

#include "tuner/measure/memory_budget.hpp"

namespace cltune {

void JobRunner::load(const std::vector<Plan>& references, Timeouts timeouts,
                     std::string expected_folder) {
  load_for_benches({references}, timeouts);
  loaded_ = std::make_shared<Bench>(references, std::move(expected_folder));
}

void JobRunner::load_for_benches(const std::vector<std::vector<Plan>>& largest, Timeouts timeouts) {
  double bytes = 0;
  for (const std::vector<Plan>& references : largest) {
    bytes = std::max(bytes, worker_buffer_bytes(references));
  }
  reset(bytes, timeouts);
  loaded_.reset();
}

void JobRunner::submit(Job job) {
  if (!job.bench) job.bench = loaded_;
  enqueue(std::move(job));
}

std::vector<JobResult> JobRunner::poll(std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (true) {
    std::vector<JobResult> done = advance();
    if (!done.empty() || pending() == 0 || std::chrono::steady_clock::now() >= deadline)
      return done;
    WaitList list(patience);
    watch(list);
    list.wait();
  }
}

}  // namespace cltune
