#include "tuner/estimate/formula.hpp"

#include <cmath>
#include <limits>

namespace cltune {

Formula::Formula(const Space& space, const Expression& expression, Kind kind)
    : space_(&space),
      expression_(space.specialise(expression)),
      kind_(kind),
      slots_(space.fixed_slots()) {
  constexpr std::size_t kMostResults = 1 << 16;
  std::vector<bool> seen(slots_.size());
  gather_inputs(expression_, seen);
  std::size_t combinations = 1;
  for (const auto& [axis, size] : axes_) {
    combinations *= size;
    if (combinations > kMostResults) return;
  }
  results_.assign(combinations, std::numeric_limits<double>::quiet_NaN());
}

void Formula::gather_inputs(const Expression& expression, std::vector<bool>& seen) {
  const Problem& problem = space_->problem();
  for (const std::size_t slot : expression.slots_read()) {
    if (seen[slot]) continue;
    seen[slot] = true;
    const Variable& variable = problem.variables[slot];
    if (variable.kind == Variable::Kind::step) {
      reads_step_ = true;
    } else if (variable.kind == Variable::Kind::parameter) {
      const std::size_t axis = slot - problem.first_parameter;
      axes_.emplace_back(axis, space_->axes().at(axis).values.size());
    } else if (variable.kind == Variable::Kind::derived) {
      const Expression formula = space_->specialise(variable.formula);
      gather_inputs(formula, seen);
      derivations_.emplace_back(slot, formula);
    }
  }
}

double Formula::evaluate(ConfigView config) {
  for (const auto& [axis, size] : axes_) {
    slots_[space_->problem().first_parameter + axis] = space_->axes()[axis].values[config[axis]];
  }
  for (const auto& [slot, formula] : derivations_) slots_[slot] = formula.evaluate(slots_);
  return kind_ == Kind::real ? expression_.evaluate_real(slots_)
                             : static_cast<double>(expression_.evaluate_integer(slots_));
}

double Formula::of(ConfigView config) {
  if (results_.empty()) return evaluate(config);
  std::size_t position = 0;
  for (const auto& [axis, size] : axes_) position = position * size + config[axis];
  double& result = results_[position];
  if (std::isnan(result)) result = evaluate(config);
  return result;
}

}  // namespace cltune
