#include <doctest/doctest.h>

#include "tests/expr/examples.hpp"
#include "tests/helpers/property.hpp"

namespace cltune::testing {
namespace {

std::string random_choice(const std::vector<std::string>& choices) {
  return *rc::gen::resize(100, rc::gen::elementOf(choices));
}

/// Fills each @ of a random form with a shallower expression.
std::string random_expression(int depth) {
  if (depth == 0) return random_choice({"X", "Y", "X", "Y", "0", "1", "3", "2.5", "true"});
  const std::string form =
      random_choice({"@", "@ + @", "@ - @", "@ * @", "@ / @", "@ // @", "@ % @", "@ and @",
                     "@ or @", "not @", "@ ? @ : @", "@ < @", "@ <= @ != @", "@ in [@, @]",
                     "max(@, @, @)", "[@, device.type][@ > 0]", "sum([@ for X in range(3) if @])",
                     "len([X for Y in [@, 1] for X in [Y, @] if @])"});
  std::string text = "(";
  for (const char c : form) text += c == '@' ? random_expression(depth - 1) : std::string(1, c);
  return text + ")";
}

/// The value with its kind, or the error.
std::string outcome_of(const Expression& expression, const std::vector<Value>& slots) {
  std::string value;
  const std::string error = error_of([&] { value = expression.evaluate(slots).describe(); });
  return value + error;
}

TEST_CASE("specialised expressions agree with their originals") {
  check_property(3000, [] {
    const Expression whole = parsed(random_expression(3));
    const std::vector<Value> slots{*rc::gen::inRange(-3, 9), *rc::gen::inRange(0, 4), "gpu"};
    const auto known = *rc::gen::container<std::vector<bool>>(3, rc::gen::arbitrary<bool>());
    std::vector<Value> early = slots;
    std::vector<Value> late = slots;
    for (std::size_t i = 0; i < slots.size(); ++i) (known[i] ? late : early)[i] = "not to be read";
    RC_ASSERT(outcome_of(whole.specialised(early, known), late) == outcome_of(whole, slots));
  });
}

TEST_CASE("floored division and its remainder rebuild the dividend") {
  const Expression law = parsed("X // Y * Y + X % Y == X and (0 <= X % Y < Y or Y < X % Y <= 0)");
  check_property(2000, [&] {
    const std::int64_t dividend = *rc::gen::arbitrary<std::int64_t>() / 4;
    const std::int64_t divisor = *rc::gen::arbitrary<std::int64_t>() / 4;
    RC_ASSERT(law.evaluate_bool(std::vector<Value>{dividend, divisor == 0 ? 1 : divisor}));
  });
}

TEST_CASE("any text gives a value or an error that names its place") {
  check_property(3000, [] {
    std::string text = random_expression(2);
    const std::size_t at = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size()));
    text.replace(at, *rc::gen::inRange(0, 4),
                 random_choice({"", "(", "]", "'", "\\", ",", " for ", " if ", " not ", "**", "<<",
                                "0x", "1e", "."}));
    for (const std::string& input : {text, *rc::gen::arbitrary<std::string>()}) {
      const std::string error = failure_of(input);
      RC_ASSERT(error.empty() || error.starts_with("my.json:3: in \""));
    }
  });
}

}  // namespace
}  // namespace cltune::testing
