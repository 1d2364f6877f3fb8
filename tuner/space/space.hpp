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

  /// A derived value that depends on the config.
  struct Derivation {
    std::size_t slot = 0;
    Expression formula;
  };
  /// A constraint on the config, with the derived values and the axes that it needs.
  struct Check {
    const Constraint* constraint = nullptr;
    Expression condition;
    std::vector<Derivation> derivations;
    std::vector<std::size_t> axes;

    /// The slots must hold the values of `axes`.
    [[nodiscard]] bool holds(Slots& slots) const;
  };
  /// In the order written, in which each may rely on those before it.
  [[nodiscard]] const std::vector<Check>& checks() const { return checks_; }

  /// The same problem at the run-time values of one of its exact checks.
  [[nodiscard]] Space at(const ExactCheck& check) const;

 private:
  void bind_fixed_values();
  void read_axes();
  void prepare_checks();

  const Problem* problem_;
  Case case_;
  Target target_;
  Slots fixed_;
  std::vector<bool> is_fixed_;
  const Constraint* refusal_ = nullptr;
  std::vector<Axis> axes_;
  std::vector<Check> checks_;
  std::vector<Derivation> derivations_;
};

}  // namespace cltune
