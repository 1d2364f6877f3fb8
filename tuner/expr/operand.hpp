#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tuner/expr/value.hpp"

namespace cltune::expr {

/// A Value during evaluation. It fits two registers, because it borrows strings and lists.
class Operand {
 public:
  using Kind = Value::Kind;

  Operand() = default;
  explicit Operand(bool boolean) : integer_(boolean ? 1 : 0), kind_(Kind::boolean) {}
  explicit Operand(std::int64_t integer) : integer_(integer) {}
  explicit Operand(double real) : real_(real), kind_(Kind::real) {}
  explicit Operand(const Value& value) : kind_(value.kind()) {
    if (is_integer()) {
      integer_ = value.as_integer();
    } else if (is_number()) {
      real_ = value.as_real();
    } else {
      borrowed_ = &value;
    }
  }
  explicit Operand(Value&&) = delete;

  [[nodiscard]] bool is(Kind kind) const { return kind_ == kind; }
  /// Booleans count as integers.
  [[nodiscard]] bool is_integer() const { return kind_ <= Kind::integer; }
  [[nodiscard]] bool is_number() const { return kind_ <= Kind::real; }

  // As in Value, which words the errors.
  [[nodiscard]] bool as_bool() const { return is_integer() ? integer_ != 0 : other_as_bool(*this); }
  [[nodiscard]] std::int64_t as_integer() const {
    return is_integer() ? integer_ : other_as_integer(*this);
  }
  [[nodiscard]] double as_real() const {
    if (is_integer()) return static_cast<double>(integer_);
    return is_number() ? real_ : borrowed_->as_real();
  }
  [[nodiscard]] const std::string& as_string() const;
  [[nodiscard]] const std::vector<Value>& as_list() const;

  [[nodiscard]] Value to_value() const;
  [[nodiscard]] std::string describe() const { return to_value().describe(); }

 private:
  // By value, so that the fast paths need not keep the operand in memory.
  static bool other_as_bool(Operand operand);
  static std::int64_t other_as_integer(Operand operand);

  // NOLINTBEGIN(readability-identifier-naming): private, though not to the linter.
  union {
    std::int64_t integer_ = 0;
    double real_;
    const Value* borrowed_;
  };
  // NOLINTEND(readability-identifier-naming)
  Kind kind_ = Kind::integer;
};

}  // namespace cltune::expr
