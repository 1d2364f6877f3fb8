#include "tuner/expr/operand.hpp"

#include "tuner/support/error.hpp"

namespace cltune::expr {

const std::string& Operand::as_string() const {
  if (is_number()) throw InputError("expected a string, but got {}", describe());
  return borrowed_->as_string();
}

const std::vector<Value>& Operand::as_list() const {
  if (is_number()) throw InputError("expected a list, but got {}", describe());
  return borrowed_->as_list();
}

Value Operand::to_value() const {
  if (is(Kind::boolean)) return integer_ != 0;
  if (is(Kind::integer)) return integer_;
  if (is(Kind::real)) return real_;
  return *borrowed_;
}

[[gnu::noinline]] bool Operand::other_as_bool(Operand operand) {
  return operand.to_value().as_bool();
}

[[gnu::noinline]] std::int64_t Operand::other_as_integer(Operand operand) {
  return operand.to_value().as_integer();
}

}  // namespace cltune::expr
