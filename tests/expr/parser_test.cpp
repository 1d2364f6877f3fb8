#include <doctest/doctest.h>

#include "tests/expr/examples.hpp"

namespace cltune::testing {
namespace {

TEST_CASE("literals") {
  check_values({{"0x1e+1", "31"},
                {".5 + 1. + 25e-2", "1.75"},
                {"'it\\'s' + \"!\"", "it's!"},
                {"[True, false,]", "[true, false]"},
                {"[]", "[]"},
                {"device.type", "gpu"}});
}

TEST_CASE("a zero byte does not cut the message short") {
  check_failures({{std::string("X\0", 2), "unexpected character"}});
}

TEST_CASE("Python's tuples, generators and math functions") {
  check_values({{"X in (4, 8)", "true"},
                {"(1,) + (2, 3,)", "[1, 2, 3]"},
                {"sum(i * i for i in range(4) if i != 2)", "10"},
                {"all(X % i == 0 for i in (1, 2, 3))", "false"},
                {"any([0, Y, X])", "true"},
                {"math.ceil(pow(X, 2) / 3)", "22"}});
}

TEST_CASE("precedence is Python's") {
  check_values({{"1 + 2 * 3", "7"},
                {"9 - 4 - 3", "2"},
                {"-2 ** 2", "-4"},
                {"2 ** 3 ** 2", "512"},
                {"2 ** -1 * 4", "2"},
                {"1 << 2 + 1", "8"},
                {"1 | 6 ^ 3 & 5", "7"},
                {"X & 7 == 0", "true"},
                {"not X == 1", "true"},
                {"1 or 0 and 0", "true"},
                {"not Y and Y", "false"},
                {"-[1, 2][1]", "-2"},
                {"1 if X else 2 if Y else 3", "1"}});
}

TEST_CASE("C's spellings") {
  check_values({{"!X == 1", "false"},
                {"X || Y && Y", "true"},
                {"Y ? 1 : X ? 2 : 3", "2"},
                {"X ? Y ? 1 : 2 : 3", "2"}});
}

TEST_CASE("syntax errors give the column") {
  check_failures(
      {{"1 +", "column 4: expected a value, but found the end"},
       {"(1", "column 3: expected \")\""},
       {"1 2", "column 3: expected an operator"},
       {"X = 1", "column 3: unexpected \"=\"; to compare"},
       {"1 + 'a", "column 5: this string is never closed"},
       {"1.5f", "is not a number"},
       {"0x", "is not a number"},
       {"010", "octal"},
       {"9223372036854775808", "64 bits"},
       {"1e999", "64 bits"},
       {"X not 1", "expected \"in\""},
       {"1 + not X", "expected a value"},
       {"1 if X", "expected \"else\""},
       {"[1 for 2 in []]", "expected a name"},
       {"X \u2264 1", "ASCII"},
       {"1 + device.typ", "column 5: unknown name \"device.typ\"; did you mean \"device.type\"?"},
       {"ceildiv(1, 2)", "did you mean \"ceil_div\"?"},
       {"abs(1, 2)", "abs takes 1 argument, not 2"},
       {"min()", "at least 1"},
       {"[i for i in [1]] + [i]", "unknown name \"i\""}});
}

std::string repeated(const std::string& piece, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += piece;
  return text;
}

TEST_CASE("depth and length are bounded") {
  for (const char* piece : {"(", "[", "-", "1+", "1**", "not ", "1?1:", "abs("}) {
    check_failures({{repeated(piece, 4000) + "1", "limit of 200 levels"}});
  }
  check_failures({{"X" + repeated("[0]", 4000), "limit of 200 levels"},
                  {"min(" + repeated("1,", 4000) + ")", "limit of 200 levels"},
                  {"[1 for i in [1]" + repeated(" if 1", 3000) + "]", "limit of 200 levels"},
                  {repeated(" ", 16384) + "1", "limit of 16384 bytes"}});
  check_values(
      {{repeated("1+", 199) + "1", "200"}, {"len([" + repeated("1,", 4000) + "])", "4000"}});
}

}  // namespace
}  // namespace cltune::testing
