#pragma once

#include <vector>

#include "tuner/space/space.hpp"

namespace cltune {

/// A numeric expression as a quick function of the config. It computes only the derived values
/// that it needs, and remembers its results where few parameters decide them.
class Formula {
 public:
  enum class Kind : std::uint8_t { integer, real };

  /// The space must outlive it. `step` reads as 0.
  Formula(const Space& space, const Expression& expression, Kind kind = Kind::real);

  /// Throws InputError if the expression fails.
  [[nodiscard]] double of(ConfigView config);

  [[nodiscard]] bool reads_step() const { return reads_step_; }

 private:
  void gather_inputs(const Expression& expression, std::vector<bool>& seen);
  [[nodiscard]] double evaluate(ConfigView config);

  const Space* space_;
  Expression expression_;
  Kind kind_;
  Slots slots_;
  /// The derived values that it needs, in order, each with its slot.
  std::vector<std::pair<std::size_t, Expression>> derivations_;
  /// Each axis that it reads, and how many values that has.
  std::vector<std::pair<std::size_t, std::size_t>> axes_;
  bool reads_step_ = false;
  /// By the values of `axes_`; NaN until computed. Empty if there are too many.
  std::vector<double> results_;
};

}  // namespace cltune
