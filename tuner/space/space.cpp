#include "tuner/space/space.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <set>

#include "tuner/support/error.hpp"

namespace cltune {
namespace {

/// Calls `emit` for each derived value that the expression needs and that is not yet `done`.
void for_each_missing_input(const Problem& problem, const Expression& expression,
                            std::vector<bool>& done, const std::function<void(std::size_t)>& emit) {
  for (const std::size_t slot : expression.slots_read()) {
    const Variable& variable = problem.variables[slot];
    if (variable.kind != Variable::Kind::derived || done[slot]) continue;
    for_each_missing_input(problem, variable.formula, done, emit);
    done[slot] = true;
    emit(slot);
  }
}

Axis read_axis(const Variable& parameter, const Slots& slots) {
  const Value listed = parameter.formula.evaluate(slots);
  Axis axis{parameter.name, {listed}};
  if (listed.kind() == Value::Kind::list) axis.values = listed.as_list();
  if (axis.values.empty()) parameter.formula.fail("the parameter has no values");
  constexpr std::size_t kMostValues = std::numeric_limits<Config::value_type>::max();
  if (axis.values.size() > kMostValues) {
    parameter.formula.fail(fmt::format("a parameter has at most {} values", kMostValues));
  }
  if (std::ranges::count(axis.values, Value::Kind::list, &Value::kind) > 0) {
    parameter.formula.fail("a parameter's value cannot be a list");
  }
  if (axis.is_ordered()) {
    std::ranges::sort(axis.values, {}, &Value::as_real);
    axis.values.erase(std::unique(axis.values.begin(), axis.values.end()), axis.values.end());
  }
  return axis;
}

}  // namespace

Space::Space(const Problem& problem, Case the_case, Target target)
    : problem_(&problem), case_(std::move(the_case)), target_(std::move(target)) {
  bind_fixed_values();
  if (refusal_ != nullptr) return;
  read_axes();
  prepare_checks();
}

void Space::bind_fixed_values() {
  for (const NamedValue& fact : target_.facts()) fixed_.push_back(fact.value);
  for (const CaseField& field : problem_->case_fields) {
    const Value* value = find_value(case_, field.name);
    if (value == nullptr) throw InputError("the case has no value for {}", field.name);
    for (const Value& part : field.unpack(*value)) fixed_.push_back(part);
  }
  is_fixed_.assign(fixed_.size(), true);
  fixed_.resize(problem_->variables.size());
  is_fixed_.resize(fixed_.size(), false);

  const auto compute = [&](std::size_t slot) {
    fixed_[slot] = problem_->variables[slot].formula.evaluate(fixed_);
  };
  // Constraints go first, since they may be what keeps a derived value from failing.
  for (const Constraint& constraint : problem_->constraints) {
    if (problem_->dependencies_of(constraint.condition).last_parameter) continue;
    for_each_missing_input(*problem_, constraint.condition, is_fixed_, compute);
    if (!constraint.condition.evaluate_bool(fixed_)) {
      refusal_ = &constraint;
      return;
    }
  }
  for (std::size_t slot = 0; slot < fixed_.size(); ++slot) {
    const Variable& variable = problem_->variables[slot];
    if (variable.kind != Variable::Kind::derived || variable.last_parameter) continue;
    compute(slot);
    is_fixed_[slot] = true;
  }
}

void Space::read_axes() {
  for (std::size_t i = 0; i < problem_->parameter_count; ++i) {
    axes_.push_back(read_axis(problem_->parameter(i), fixed_));
  }
}

void Space::prepare_checks() {
  std::map<std::size_t, Expression> formulas;
  for (std::size_t slot = 0; slot < fixed_.size(); ++slot) {
    if (problem_->variables[slot].kind != Variable::Kind::derived || is_fixed_[slot]) continue;
    formulas[slot] = specialise(problem_->variables[slot].formula);
    derivations_.push_back({slot, formulas[slot]});
  }
  for (const Constraint& constraint : problem_->constraints) {
    if (!problem_->dependencies_of(constraint.condition).last_parameter) continue;
    Check& check = checks_.emplace_back(Check{&constraint, specialise(constraint.condition)});
    std::set<std::size_t> needed(check.condition.slots_read().begin(),
                                 check.condition.slots_read().end());
    // A derived value reads only earlier slots, so one pass backwards finds all.
    for (std::size_t i = derivations_.size(); i-- > 0;) {
      const std::vector<std::size_t>& read = derivations_[i].formula.slots_read();
      if (needed.contains(derivations_[i].slot)) needed.insert(read.begin(), read.end());
    }
    for (const std::size_t slot : needed) {
      if (formulas.contains(slot)) {
        check.derivations.push_back({slot, formulas[slot]});
      } else {
        check.axes.push_back(slot - problem_->first_parameter);
      }
    }
  }
}

Expression Space::specialise(const Expression& expression) const {
  return expression.specialised(fixed_, is_fixed_);
}

bool Space::Check::holds(Slots& slots) const {
  for (const auto& [slot, formula] : derivations) slots[slot] = formula.evaluate(slots);
  return condition.evaluate_bool(slots);
}

const Constraint* Space::broken_by(ConfigView config) const {
  if (refusal_ != nullptr) return refusal_;
  Slots slots = fixed_;
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    slots[problem_->first_parameter + i] = axes_[i].values[config[i]];
  }
  for (const Check& check : checks_) {
    if (!check.holds(slots)) return check.constraint;
  }
  return nullptr;
}

void Space::assign(ConfigView config, Slots& slots) const {
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    slots[problem_->first_parameter + i] = axes_[i].values[config[i]];
  }
  for (const auto& [slot, formula] : derivations_) slots[slot] = formula.evaluate(slots);
}

Slots Space::slots_of(ConfigView config) const {
  Slots slots = fixed_;
  assign(config, slots);
  return slots;
}

Space Space::at(const ExactCheck& check) const {
  Case moved;
  std::size_t slot = target_.facts().size();
  for (const CaseField& field : problem_->case_fields) {
    std::vector<Value> parts;
    for (std::size_t i = 0; i < field.variables.size(); ++i, ++slot) {
      const auto found = check.find(slot);
      parts.push_back(found != check.end() ? found->second.evaluate(fixed_) : fixed_[slot]);
    }
    moved.push_back({field.name, field.pack(parts)});
  }
  return {*problem_, moved, target_};
}

}  // namespace cltune
