#pragma once

#include <functional>
#include <map>

#include "tuner/measure/evaluator.hpp"
#include "tuner/measure/job_runner.hpp"
#include "tuner/space/planner.hpp"

namespace cltune {

/// Measures configs on one kind of device. The runner and the planner must outlive it.
class JobEvaluator : public Evaluator {
 public:
  JobEvaluator(JobRunner& runner, const TrialPlanner& planner, Timeouts timeouts);

  [[nodiscard]] std::size_t free_slots() const override;
  [[nodiscard]] std::size_t pending() const override { return runner_.pending(); }
  void submit(const Config& config) override;
  [[nodiscard]] std::vector<Evaluation> poll(std::chrono::milliseconds patience) override;
  void cancel() override;

  /// Verifies the configs again and times them in turns, with nothing else pending.
  [[nodiscard]] JobResult confirm(const std::vector<Config>& configs, Allowance allowance,
                                  const std::function<void()>& while_waiting);
  /// The same under a meter.
  [[nodiscard]] JobResult meter(const std::vector<Config>& configs, const Metering& metering,
                                const std::function<void()>& while_waiting);

 private:
  [[nodiscard]] JobResult run_alone(Job job, const std::vector<Config>& configs,
                                    const std::function<void()>& while_waiting);

  JobRunner& runner_;
  const TrialPlanner& planner_;
  std::map<std::size_t, Config> submitted_;
  std::size_t next_id_ = 0;
};

}  // namespace cltune
