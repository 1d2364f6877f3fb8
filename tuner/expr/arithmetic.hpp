#pragma once

#include <cmath>
#include <cstdint>

#include "tuner/support/error.hpp"

// Python's integer arithmetic on 64 bits: it throws where Python would grow the number.
namespace cltune::expr {

[[noreturn, gnu::noinline]] inline void fail_arithmetic(const char* cause) {
  throw InputError(cause);
}

inline void check_overflow(bool overflowed) {
  if (overflowed) fail_arithmetic("the result overflows a 64-bit integer");
}

inline void check_divisor(bool is_zero) {
  if (is_zero) fail_arithmetic("division by zero");
}

inline double checked_real(double real) {
  if (!std::isfinite(real)) fail_arithmetic("the result is not a finite real number");
  return real;
}

inline std::int64_t checked_add(std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  check_overflow(__builtin_add_overflow(left, right, &result));
  return result;
}

inline std::int64_t checked_subtract(std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  check_overflow(__builtin_sub_overflow(left, right, &result));
  return result;
}

inline std::int64_t checked_multiply(std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  check_overflow(__builtin_mul_overflow(left, right, &result));
  return result;
}

struct Division {
  std::int64_t quotient;
  std::int64_t remainder;
};

inline Division floored_division(std::int64_t left, std::int64_t right) {
  check_divisor(right == 0);
  // Many processors divide 32 bits several times faster than 64.
  if (((left | right) >> 32) == 0) {
    const auto dividend = static_cast<std::uint32_t>(left);
    const auto divisor = static_cast<std::uint32_t>(right);
    return {dividend / divisor, dividend % divisor};
  }
  if (right == -1) return {checked_subtract(0, left), 0};
  const Division truncated{left / right, left % right};
  if (truncated.remainder == 0 || (left < 0) == (right < 0)) return truncated;
  return {truncated.quotient - 1, truncated.remainder + right};
}

inline std::int64_t floored_modulo(std::int64_t left, std::int64_t right) {
  // Dividing by -1 can overflow, though the remainder cannot.
  return right == -1 ? 0 : floored_division(left, right).remainder;
}

inline std::int64_t ceiling_division(std::int64_t left, std::int64_t right) {
  const Division floored = floored_division(left, right);
  return floored.quotient + (floored.remainder != 0 ? 1 : 0);
}

}  // namespace cltune::expr
