#include "tuner/expr/workspace.hpp"

#include <utility>

#include "tuner/expr/limits.hpp"
#include "tuner/support/error.hpp"

namespace cltune::expr {
namespace {

thread_local std::size_t costly_steps = 0;

std::size_t nested_size(Operand operand, std::size_t depth) {
  if (operand.is_number()) return 0;
  if (operand.is(Value::Kind::string)) return operand.as_string().size();
  if (depth == kMaxListDepth) {
    throw InputError("lists are nested deeper than the limit of {}", kMaxListDepth);
  }
  std::size_t size = operand.as_list().size();
  for (const Value& item : operand.as_list()) {
    size += nested_size(Operand(item), depth + 1);
    check_list_size(size);
  }
  return size;
}

}  // namespace

void check_list_size(std::size_t items) {
  if (items > kMaxListItems) {
    throw InputError("a list is longer than the limit of {} items", kMaxListItems);
  }
}

std::size_t costly_steps_so_far() {
  return costly_steps;
}

void Workspace::spend(std::size_t steps) {
  steps_ += steps;
  if (steps_ <= steps_reckoned_) return;
  costly_steps += steps_ - steps_reckoned_;
  steps_reckoned_ = steps_;
  if (steps_ > kMaxSteps) {
    throw InputError("evaluation takes more than the limit of {} steps", kMaxSteps);
  }
}

void Workspace::spend_on(Operand operand) {
  spend(nested_size(operand, 0));
}

Operand Workspace::keep(std::string text) {
  if (text.size() > kMaxStringBytes) {
    throw InputError("a string is longer than the limit of {} bytes", kMaxStringBytes);
  }
  spend(text.size());
  return Operand(kept_.emplace_front(std::move(text)));
}

Operand Workspace::keep(std::vector<Value> items) {
  const Operand list(kept_.emplace_front(std::move(items)));
  spend_on(list);
  return list;
}

}  // namespace cltune::expr
