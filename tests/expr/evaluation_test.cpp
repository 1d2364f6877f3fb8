#include <doctest/doctest.h>

#include "tests/expr/examples.hpp"

namespace cltune::testing {
namespace {

TEST_CASE("arithmetic is Python's") {
  check_values({{"7 / 2", "3.5"},
                {"-7 // 2", "-4"},
                {"-7 % 2", "1"},
                {"7 % -2", "-1"},
                {"-7.5 // 2", "-4"},
                {"-7.5 % 2", "0.5"},
                {"1 // 0.1", "9"},
                {"2**40 // 3", "366503875925"},
                {"(-2) ** 63", "-9223372036854775808"},
                {"(-2) ** 63 % -1", "0"},
                {"(-1) ** 9223372036854775807", "-1"},
                {"-1 << 63", "-9223372036854775808"},
                {"0 << 99", "0"},
                {"-5 >> 99", "-1"},
                {"~X", "-9"},
                {"True + True", "2"},
                {"True & False", "false"},
                {"[1] + [2.5]", "[1, 2.5]"}});
}

TEST_CASE("comparisons") {
  check_values({{"1 < X <= 8 != 2", "true"},
                {"3 > 2 > 1", "true"},
                {"(3 > 2) > 1", "false"},
                {"X == 8.0", "true"},
                {"2**53 + 1 > 2.0**53", "true"},
                {"9223372036854775807 < 2.0**63", "true"},
                {"2.0**63 > 9223372036854775807", "true"},
                {"X == '8'", "false"},
                {"'a' < 'b'", "true"},
                {"[1, 2] < [1, 3]", "true"},
                {"[1] < [1, 0]", "true"},
                {"[1] == [1.0]", "true"},
                {"X in [Y, 8]", "true"},
                {"X not in range(8)", "true"},
                {"'p' in device.type", "true"}});
}

TEST_CASE("what is not needed is not evaluated") {
  check_values({{"Y and 1 / Y", "false"},
                {"X or 1 / Y", "true"},
                {"1 / Y if Y else 5", "5"},
                {"0 < Y < 1 / Y", "false"}});
}

TEST_CASE("lists and comprehensions") {
  check_values(
      {{"[1, 2, 3][-1]", "3"},
       {"'abc'[1]", "b"},
       {"[2**i for i in range(5) if i != 1]", "[1, 4, 8, 16]"},
       {"[i * j for i in range(4) if i for j in range(i)]", "[0, 0, 2, 0, 3, 6]"},
       {"[[X + j for j in range(X)] for X in range(X // 2)]", "[[], [1], [2, 3], [3, 4, 5]]"},
       {"[i for i in [i + 1 for i in [1, 2]]]", "[2, 3]"}});
}

TEST_CASE("functions") {
  check_values(
      {{"min(3, 1, 2, 4)", "1"},
       {"max([1, 2.5])", "2.5"},
       {"max(7, 1, 9)", "9"},
       {"abs(-3)", "3"},
       {"floor(-2.5)", "-3"},
       {"ceil(2.1)", "3"},
       {"[round(2.5), round(3.5)]", "[2, 4]"},
       {"int(-2.7)", "-2"},
       {"int('12') + float('0.5')", "12.5"},
       {"sqrt(16) + log2(X)", "7"},
       {"len('ab') + len([1])", "3"},
       {"sum(range(5))", "10"},
       {"list(range(5, 0, -2))", "[5, 3, 1]"},
       {"range(1, 9223372036854775807, 9223372036854775807)", "[1]"},
       {"[ceil_div(7, 2), ceil_div(-7, 2)]", "[4, -3]"},
       {"[round_up(9, X), round_up(X, X)]", "[16, 8]"},
       {"powers_of_two(3, 16)", "[4, 8, 16]"},
       {"[is_power_of_two(X), is_power_of_two(Y), is_power_of_two(6)]", "[true, false, false]"},
       {"sizeof('fp32') + sizeof('half')", "6"}});
}

TEST_CASE("failures name the place, the expression and the cause") {
  CHECK(failure_of("X // Y") == "my.json:3: in \"X // Y\": division by zero");
  for (const char* text :
       {"2**63", "2**62 * 2", "2**62 + 2**62", "(-2)**63 - 1", "1 << 63", "(-2)**63 // -1",
        "abs((-2)**63)", "int(1e19)", "round_up(9223372036854775807, 2)"}) {
    check_failures({{text, "overflows"}});
  }
  check_failures({{"X % Y", "by zero"},
                  {"X / 0.0", "by zero"},
                  {"Y ** -1", "by zero"},
                  {"1e308 * 10", "not a finite"},
                  {"sqrt(-1)", "not a finite"},
                  {"log2(0)", "not a finite"},
                  {"1 << -1", "negative"},
                  {"1 + 'a'", "expected a number, but got the string \"a\""},
                  {"'a' + 1", "expected a string"},
                  {"1 < 'a'", "cannot order"},
                  {"Y or 'a'", "expected true or false"},
                  {"[1][1]", "index 1 is outside"},
                  {"min([])", "empty"},
                  {"range(1, 2, 0)", "step"},
                  {"round_up(1, 0)", "positive"},
                  {"int('x')", "cannot convert"},
                  {"sizeof('fp33')", "did you mean"}});
}

TEST_CASE("sizes and steps are bounded") {
  check_values({{"len(range(100000))", "100000"}});
  check_failures(
      {{"range(100001)", "limit of 100000 items"},
       {"range(10**18)", "limit of 100000 items"},
       {"[r for r in [range(1000)] for i in r]", "limit of 100000 items"},
       {"[0 for r in [range(9999)] for i in r for j in r if Y]", "limit of 5000000 steps"},
       {"[sum(r) for r in [range(9999)] for i in r]", "limit of 5000000 steps"},
       {"[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]]", "limit of 16"}});
  check_failures({{"[s + s for s in ['" + std::string(9000, 'a') + "']]",
                   "string is longer than the limit of 16384"}});
}

TEST_CASE("typed evaluation checks the kind") {
  const std::vector<Value> slots = example_slots();
  CHECK(parsed("X / 2").evaluate(slots).kind() == Value::Kind::real);
  CHECK(parsed("X / 2").evaluate_integer(slots) == 4);
  CHECK(parsed("X").evaluate_real(slots) == 8);
  CHECK(parsed("X").evaluate_bool(slots));
  CHECK(parsed("device.type + 's'").evaluate_string(slots) == "gpus");
  check_contains(error_of([&] { (void)parsed("5 / 2").evaluate_integer(slots); }),
                 "use // or ceil_div");
  check_contains(error_of([&] { (void)parsed("X").evaluate_string(slots); }), "my.json:3: in");
  check_contains(error_of([&] { (void)parsed("X").evaluate({}); }), "has no value");
}

TEST_CASE("a constant's text parses back to it") {
  const Value value(std::vector<Value>{1, "it's", true, 0.5});
  CHECK(parsed(Expression(value).text()).evaluate({}) == value);
  CHECK(Expression().evaluate_integer({}) == 0);
}

}  // namespace
}  // namespace cltune::testing
