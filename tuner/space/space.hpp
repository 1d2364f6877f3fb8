#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tuner/space/config.hpp"
#include "tuner/space/problem.hpp"
#include "tuner/space/target.hpp"

namespace cltune {

/// A value for each of a problem's variables, by slot.
using Slots = std::vector<Value>;

/// The configs of one problem, in one case, on one target. The problem must outlive it.
///
/// Everything here throws InputError if one of the problem's expressions fails.
class Space {
 public:
  Space(const Problem& problem, Case the_case, Target target);

  [[nodiscard]] const Problem& problem() const { return *problem_; }
  [[nodiscard]] const Case& the_case() const { return case_; }
  [[nodiscard]] const Target& target() const { return target_; }
  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }

  /// The constraint that the case itself breaks, whatever the config; null if there is none.
  [[nodiscard]] const Constraint* refusal() const { return refusal_; }
  /// The first constraint that the config breaks; null if it is in the space.
  [[nodiscard]] const Constraint* broken_by(ConfigView config) const;

  /// The values that need no config.
  [[nodiscard]] const Slots& fixed_slots() const { return fixed_; }
  /// All values, for a config that is in the space.
  [[nodiscard]] Slots slots_of(ConfigView config) const;
  /// The same, reusing slots that came from this space.
  void assign(ConfigView config, Slots& slots) const;

  /// The expression with the values that need no config folded in, for use in a loop.
  [[nodiscard]] Expression specialise(const Expression& expression) const;

  /// One step of binding a config: compute a derived value, or test a constraint.
  struct Step {
    Expression expression;
    std::size_t slot = 0;
    const Constraint* constraint = nullptr;
  };
  /// What can be done once each parameter is bound.
  [[nodiscard]] const std::vector<std::vector<Step>>& steps() const { return steps_; }
  /// The constraint that fails, if one does.
  static const Constraint* run_steps(const std::vector<Step>& steps, Slots& slots);

  /// The same problem at the run-time values of one of its exact checks.
  [[nodiscard]] Space at(const ExactCheck& check) const;

 private:
  void bind_fixed_values();
  void read_axes();
  void schedule_steps();

  const Problem* problem_;
  Case case_;
  Target target_;
  Slots fixed_;
  std::vector<bool> is_fixed_;
  const Constraint* refusal_ = nullptr;
  std::vector<Axis> axes_;
  std::vector<std::vector<Step>> steps_;
  /// The derived values that depend on the config, in order.
  std::vector<Step> derivations_;
};

}  // namespace cltune
