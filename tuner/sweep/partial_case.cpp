#include "tuner/sweep/partial_case.hpp"

#include <algorithm>

#include "tuner/support/error.hpp"

namespace cltune {

PartialCase::PartialCase(const Problem& problem)
    : problem_(&problem),
      slots_(problem.variables.size()),
      is_known_(slots_.size()),
      matters_(slots_.size()) {
  const auto mark = [&](const Expression& expression) {
    for (const std::size_t slot : expression.slots_read()) matters_[slot] = true;
  };
  for (const BufferSpec& buffer : problem.buffers) {
    if (!has_input_role(buffer.role)) continue;
    for (const Expression& read : {buffer.when, buffer.type, buffer.complex}) mark(read);
    std::ranges::for_each(buffer.shape, mark);
  }
  // A derived value reads only earlier slots, so one pass backwards finds all.
  for (std::size_t slot = slots_.size(); slot-- > problem.first_parameter;) {
    if (matters_[slot]) mark(problem.variables[slot].formula);
  }
  derive();
}

std::size_t PartialCase::first_slot_of(const CaseField& field) const {
  const std::vector<Variable>& variables = problem_->variables;
  return std::ranges::find(variables, field.variables.front(), &Variable::name) - variables.begin();
}

bool PartialCase::matters(const CaseField& field) const {
  const std::size_t first = first_slot_of(field);
  for (std::size_t i = 0; i < field.variables.size(); ++i) {
    if (matters_[first + i]) return true;
  }
  return false;
}

std::vector<std::optional<Value>> PartialCase::parts_of(const CaseField& field) const {
  std::vector<std::optional<Value>> parts(field.variables.size());
  for (std::size_t i = 0, slot = first_slot_of(field); i < parts.size(); ++i, ++slot) {
    if (is_known_[slot]) parts[i] = slots_[slot];
  }
  return parts;
}

void PartialCase::assume(const CaseField& field, const Value& value) {
  std::size_t slot = first_slot_of(field);
  for (const Value& part : field.unpack(value)) {
    if (!is_known_[slot]) set(slot, part);
    ++slot;
  }
}

void PartialCase::set(std::size_t slot, const Value& value) {
  slots_[slot] = value;
  is_known_[slot] = true;
  if (matters_[slot]) derive();
}

void PartialCase::derive() {
  for (std::size_t slot = problem_->first_parameter; slot < slots_.size(); ++slot) {
    if (!matters_[slot] || is_known_[slot]) continue;
    if (const std::optional<Value> value = value_of(problem_->variables[slot].formula)) {
      slots_[slot] = *value;
      is_known_[slot] = true;
    }
  }
}

std::optional<Value> PartialCase::value_of(const Expression& expression) const {
  const Expression rest = expression.specialised(slots_, is_known_);
  if (!rest.slots_read().empty()) return std::nullopt;
  try {
    return rest.evaluate(slots_);
  } catch (const InputError&) {
    // The planner reports it, unless a constraint refuses the case first.
    return std::nullopt;
  }
}

std::optional<std::int64_t> PartialCase::integer_at(const Expression& expression, std::size_t slot,
                                                    std::int64_t value) const {
  PartialCase guess = *this;
  guess.set(slot, value);
  const std::optional<Value> result = guess.value_of(expression);
  if (!result || result->kind() != Value::Kind::integer) return std::nullopt;
  return result->as_integer();
}

const CaseField* PartialCase::solve(const Expression& expression, std::int64_t wanted) {
  constexpr std::int64_t kFar = 1'000'003;
  if (value_of(expression)) return nullptr;
  for (const CaseField& field : problem_->case_fields) {
    for (std::size_t i = 0, slot = first_slot_of(field); i < field.variables.size(); ++i, ++slot) {
      if (is_known_[slot] || !matters_[slot]) continue;
      const std::optional<std::int64_t> constant = integer_at(expression, slot, 0);
      std::int64_t answer = 0;
      if (!constant || __builtin_sub_overflow(wanted, *constant, &answer) ||
          integer_at(expression, slot, answer) != wanted ||
          integer_at(expression, slot, kFar - std::clamp(*constant, -kFar, kFar)) != kFar) {
        continue;
      }
      set(slot, answer);
      return &field;
    }
  }
  return nullptr;
}

}  // namespace cltune
