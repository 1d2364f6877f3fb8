#include "tuner/space/column_program.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

namespace cltune {
namespace {

constexpr double kUnsure = std::numeric_limits<double>::quiet_NaN();

/// Keeps numbers to where doubles hold integers exactly, with room to spare.
double if_exact(double value) {
  return std::abs(value) <= 0x1p50 ? value : kUnsure;
}

/// Unlike std::floor this vectorises on every processor. Adding the constant drops the fraction.
double floor_of(double value) {
  const double nearest = (value + 0x1.8p52) - 0x1.8p52;
  return nearest - (nearest > value ? 1.0 : 0.0);
}

/// Of whole numbers only, since reals round differently.
[[gnu::always_inline]] inline double whole_quotient(double above, double below) {
  const double fractions = (above - floor_of(above)) + (below - floor_of(below));
  const double quotient = floor_of(if_exact(above / below));
  return fractions == 0 ? quotient : kUnsure;
}

/// 1 or 0, unless `inputs` is NaN.
double truth(bool holds, double inputs) {
  return (holds ? 1.0 : 0.0) + inputs * 0;
}

}  // namespace

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
// Twice as fast where the processor has the wider vectors.
[[gnu::target_clones("avx2", "default"), gnu::flatten]]
#endif
void ColumnProgram::execute(Instruction& instruction) {
  const std::size_t count = instruction.column.size();
  double* const out = instruction.column.data();
  const double* const left = instructions_[instruction.inputs.front()].column.data();
  const double* const right = instructions_[instruction.inputs.back()].column.data();
  const auto each = [&](const auto& compute) {
    for (std::size_t i = 0; i < count; ++i) out[i] = compute(left[i], right[i]);
  };
  const auto compare = [&](const auto& holds) {
    each([&](double a, double b) { return truth(holds(a, b), a + b); });
  };
  switch (instruction.operation) {
    case Operation::add:
      return each([](double a, double b) { return if_exact(a + b); });
    case Operation::subtract:
      return each([](double a, double b) { return if_exact(a - b); });
    case Operation::multiply:
      return each([](double a, double b) { return if_exact(a * b); });
    case Operation::divide:
      return each([](double a, double b) { return if_exact(a / b); });
    case Operation::floor_divide:
      return each([](double a, double b) { return whole_quotient(a, b); });
    case Operation::modulo:
      return each([](double a, double b) { return a - b * whole_quotient(a, b); });
    case Operation::power:
      return each([](double a, double b) { return if_exact(std::pow(a, b)) + (a + b) * 0; });
    case Operation::negate:
      return each([](double a, double) { return -a; });
    case Operation::unary_plus:
      return each([](double a, double) { return a; });
    case Operation::logical_not:
      return each([](double a, double) { return truth(a == 0, a); });
    case Operation::logical_and:
      return each([](double a, double b) { return a == 0 ? 0 : truth(b != 0, a + b); });
    case Operation::logical_or:
      return each([](double a, double b) { return a == 0 ? truth(b != 0, b) : truth(true, a); });
    case Operation::equal:
      return compare(std::equal_to());
    case Operation::not_equal:
      return compare(std::not_equal_to());
    case Operation::less:
      return compare(std::less());
    case Operation::less_equal:
      return compare(std::less_equal());
    case Operation::greater:
      return compare(std::greater());
    case Operation::greater_equal:
      return compare(std::greater_equal());
    case Operation::conditional: {
      const double* const middle = instructions_[instruction.inputs[1]].column.data();
      for (std::size_t i = 0; i < count; ++i)
        out[i] = (left[i] != 0 ? middle[i] : right[i]) + left[i] * 0;
      return;
    }
    default:
      break;
  }
  switch (instruction.function) {
    case Builtin::min:
      return each([](double a, double b) { return std::min(a, b) + (a + b) * 0; });
    case Builtin::max:
      return each([](double a, double b) { return std::max(a, b) + (a + b) * 0; });
    case Builtin::ceil_div:
      return each([](double a, double b) { return b > 0 ? -whole_quotient(-a, b) : kUnsure; });
    case Builtin::round_up:
      return each([](double a, double b) {
        return b > 0 ? if_exact(-whole_quotient(-a, b) * b) : kUnsure;
      });
    default:
      return each([](double a, double) { return std::abs(a); });
  }
}

void ColumnProgram::load(std::span<const std::uint16_t> rows) {
  const std::size_t count = rows.size() / width_;
  for (Instruction& instruction : instructions_) {
    instruction.column.resize(count);
    if (instruction.varies) continue;
    if (instruction.operation == Operation::constant) {
      std::ranges::fill(instruction.column, instruction.table.front());
    } else if (instruction.operation == Operation::slot) {
      for (std::size_t i = 0; i < count; ++i) {
        instruction.column[i] = instruction.table[rows[i * width_ + instruction.axis]];
      }
    } else {
      execute(instruction);
    }
  }
}

const std::vector<double>& ColumnProgram::run(std::size_t value) {
  for (Instruction& instruction : instructions_) {
    if (!instruction.varies) continue;
    if (instruction.operation == Operation::slot) {
      std::ranges::fill(instruction.column, instruction.table[value]);
    } else {
      execute(instruction);
    }
  }
  return instructions_[result_].column;
}

}  // namespace cltune
