#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace cltune {

/// A boolean, a 64-bit integer, a real, a string or a list. Cheap to copy.
class Value {
 public:
  enum class Kind : std::uint8_t { boolean, integer, real, string, list };

  // NOLINTBEGIN(google-explicit-constructor): values are written as literals.
  Value() = default;
  Value(bool boolean) : kind_(Kind::boolean), integer_(boolean ? 1 : 0) {}
  Value(int integer) : integer_(integer) {}
  Value(std::int64_t integer) : integer_(integer) {}
  Value(double real) : kind_(Kind::real), real_(real) {}
  Value(const char* text);
  Value(std::string text);
  Value(std::vector<Value> items);
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] Kind kind() const { return kind_; }
  /// Booleans count as numbers.
  [[nodiscard]] bool is_number() const { return kind_ <= Kind::real; }

  // These throw InputError for a value of another kind. A whole real passes as an integer, and
  // any number as a boolean.
  [[nodiscard]] bool as_bool() const;
  [[nodiscard]] std::int64_t as_integer() const {
    return kind_ <= Kind::integer ? integer_ : whole_real();
  }
  [[nodiscard]] double as_real() const {
    if (!is_number()) fail_kind("a number");
    return kind_ == Kind::real ? real_ : static_cast<double>(integer_);
  }
  [[nodiscard]] const std::string& as_string() const;
  [[nodiscard]] const std::vector<Value>& as_list() const;

  /// For people: 4, 0.5, true, local, [1, 2].
  [[nodiscard]] std::string to_string() const;
  /// For errors: the integer 4, the string "local". Long values are cut short.
  [[nodiscard]] std::string describe() const;

  /// Numbers compare by value across kinds; other kinds equal only their own.
  friend bool operator==(const Value& left, const Value& right);

 private:
  [[nodiscard]] std::int64_t whole_real() const;
  [[noreturn]] void fail_kind(const char* expected) const;

  Kind kind_ = Kind::integer;
  std::int64_t integer_ = 0;
  double real_ = 0;
  std::shared_ptr<const void> string_or_list_;
};

}  // namespace cltune
