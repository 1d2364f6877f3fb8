#pragma once

#include <optional>
#include <vector>

#include "tuner/space/plan.hpp"
#include "tuner/space/space.hpp"

namespace cltune {

/// What runs a config of the space.
[[nodiscard]] Plan plan_of(const Space& space, ConfigView config);
/// What runs the reference kernel. It has no launches if the problem has no such kernel.
[[nodiscard]] Plan reference_plan_of(const Space& space);
/// The buffers that every config has. Those whose size depends on the config are empty.
[[nodiscard]] std::vector<BufferPlan> buffers_of(const Space& space);

/// The floating types that the problem's case value "precision" takes, the widest first.
[[nodiscard]] std::vector<Value> floating_precisions(const Problem& problem);

/// The arithmetic and the least memory traffic that a case needs, whatever the config.
struct Work {
  std::optional<double> flops;
  double bytes = 0;
  /// The type that the results are stored in, and the one that they are really computed in.
  ElementType storage = ElementType::fp32;
  ElementType arithmetic = ElementType::fp32;
};
[[nodiscard]] Work work_of(const Space& space);

/// Plans everything that a trial runs: the case itself first, then each exact check.
class TrialPlanner {
 public:
  /// The space must outlive the planner.
  explicit TrialPlanner(const Space& space);

  [[nodiscard]] const Space& space() const { return *space_; }
  [[nodiscard]] const std::vector<Plan>& references() const { return references_; }

  /// One plan for each reference. It has no launches where the config is not valid.
  [[nodiscard]] std::vector<Plan> candidate(ConfigView config) const;

 private:
  const Space* space_;
  std::vector<Space> checks_;
  std::vector<Plan> references_;
};

}  // namespace cltune
