#include "tuner/measure/job_evaluator.hpp"

#include <algorithm>

namespace cltune {

JobEvaluator::JobEvaluator(JobRunner& runner, const TrialPlanner& planner, Timeouts timeouts)
    : runner_(runner), planner_(planner) {
  runner_.load(planner_.references(), timeouts);
}

std::size_t JobEvaluator::free_slots() const {
  return runner_.size() - std::min(runner_.size(), runner_.pending());
}

void JobEvaluator::submit(const Config& config) {
  runner_.submit({next_id_, Job::Kind::trial, {planner_.candidate(config)}});
  submitted_[next_id_++] = config;
}

std::vector<Evaluation> JobEvaluator::poll(std::chrono::milliseconds patience) {
  std::vector<Evaluation> evaluations;
  for (JobResult& result : runner_.poll(patience)) {
    evaluations.push_back({submitted_.extract(result.id).mapped(), std::move(result.outcome)});
  }
  return evaluations;
}

void JobEvaluator::cancel() {
  runner_.cancel();
  submitted_.clear();
}

JobResult JobEvaluator::confirm(const std::vector<Config>& configs, Allowance allowance,
                                const std::function<void()>& while_waiting) {
  return run_alone({.kind = Job::Kind::confirm, .allowance = allowance}, configs, while_waiting);
}

JobResult JobEvaluator::meter(const std::vector<Config>& configs, const Metering& metering,
                              const std::function<void()>& while_waiting) {
  return run_alone({.kind = Job::Kind::energy, .metering = metering}, configs, while_waiting);
}

JobResult JobEvaluator::run_alone(Job job, const std::vector<Config>& configs,
                                  const std::function<void()>& while_waiting) {
  for (const Config& config : configs) job.candidates.push_back(planner_.candidate(config));
  runner_.submit(std::move(job));
  while (true) {
    while_waiting();
    std::vector<JobResult> results = runner_.poll(std::chrono::milliseconds(200));
    if (!results.empty()) return std::move(results.front());
  }
}

}  // namespace cltune
