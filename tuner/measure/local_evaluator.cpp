#include "tuner/measure/local_evaluator.hpp"

#include <algorithm>

namespace cltune {

LocalEvaluator::LocalEvaluator(WorkerPool& pool, const TrialPlanner& planner, Timeouts timeouts)
    : pool_(pool), planner_(planner) {
  pool_.load(planner_.references(), timeouts);
}

std::size_t LocalEvaluator::free_slots() const {
  return pool_.size() - std::min(pool_.size(), pool_.pending());
}

void LocalEvaluator::submit(const Config& config) {
  pool_.submit({next_id_, Job::Kind::trial, {planner_.candidate(config)}});
  submitted_[next_id_++] = config;
}

std::vector<Evaluation> LocalEvaluator::poll(std::chrono::milliseconds patience) {
  std::vector<Evaluation> evaluations;
  for (JobResult& result : pool_.poll(patience)) {
    evaluations.push_back({submitted_.extract(result.id).mapped(), std::move(result.outcome)});
  }
  return evaluations;
}

void LocalEvaluator::cancel() {
  pool_.cancel();
  submitted_.clear();
}

JobResult LocalEvaluator::confirm(const std::vector<Config>& configs, Allowance allowance,
                                  const std::function<void()>& while_waiting) {
  return run_alone({.kind = Job::Kind::confirm, .allowance = allowance}, configs, while_waiting);
}

JobResult LocalEvaluator::meter(const std::vector<Config>& configs, const Metering& metering,
                                const std::function<void()>& while_waiting) {
  return run_alone({.kind = Job::Kind::energy, .metering = metering}, configs, while_waiting);
}

JobResult LocalEvaluator::run_alone(Job job, const std::vector<Config>& configs,
                                    const std::function<void()>& while_waiting) {
  for (const Config& config : configs) job.candidates.push_back(planner_.candidate(config));
  pool_.submit(std::move(job));
  while (true) {
    while_waiting();
    std::vector<JobResult> results = pool_.poll(std::chrono::milliseconds(200));
    if (!results.empty()) return std::move(results.front());
  }
}

}  // namespace cltune
