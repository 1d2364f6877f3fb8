#include "reports/c_expression.hpp"

#include "tests/reports/c_program.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/random.hpp"

namespace cltune::testing {
namespace {

const std::string& pick(Random& random, const std::vector<std::string>& choices) {
  return choices[random.below(choices.size())];
}

/// Fills each @ of a random form with a shallower expression.
std::string drawn_expression(Random& random, int depth) {
  static const std::vector<std::string> kLeaves =
      split("X;Y;X;Y;X;Y;X;Y;X;Y;0;1;3;-2;2.5;0.1;true;'a';[1, 2]", ';');
  static const std::vector<std::string> kForms = split(
      "@ + @;@ - @;@ * @;@ / @;@ // @;@ % @;@ ** @;@ << @;@ >> @;@ & @;@ | @;@ ^ @;-@;+@;~@;"
      "@ and @;@ or @;not @;@ ? @ : @;@ < @;@ >= @;@ == @;@ <= @ != @ > @;@ in [@, @];@ not in @;"
      "[@, @] < [@, @];@[@];[@, @][@ > 0];min(@, @);max(@, @, @);min([@, @]);max(@);abs(@);"
      "floor(@);ceil(@);round(@);int(@);float(@);sqrt(@);log2(@);len(@);sum([@, @]);list(@);"
      "range(@ % 9);range(-3, @ % 7, @);ceil_div(@, @);round_up(@, @);powers_of_two(@, @);"
      "is_power_of_two(@);sizeof(@);pow(@, @);any([@, @]);all([@, @]);"
      "[@ for X in [@, 2] if @];[[X + Y for Y in [X, @]] for X in [Y, @] for Y in [X, 1] if @]",
      ';');
  if (depth == 0) return "(" + pick(random, kLeaves) + ")";
  std::string text = "(";
  for (const char c : pick(random, kForms)) {
    text += c == '@' ? drawn_expression(random, depth - 1) : std::string(1, c);
  }
  return text + ")";
}

std::string shown(const Value& value) {
  if (value.kind() == Value::Kind::string) return "'" + value.as_string() + "'";
  if (value.kind() == Value::Kind::boolean) return fmt::format("b{}", value.as_integer());
  if (value.kind() == Value::Kind::real) return c_real(value.as_real());
  if (value.is_number()) return value.to_string();
  std::string text = "[";
  for (const Value& item : value.as_list()) text += shown(item) + ",";
  return text + "]";
}

constexpr const char* kShowInC = R"(
static void show(impl_scope* s, impl_value value) {
  if (value.kind == IMPL_LIST) {
    printf("[");
    for (int64_t i = 0; i < value.integer; ++i) show(s, value.items[i]), printf(",");
    printf("]");
    return;
  }
  const impl_value text = impl_macro_text(s, value);
  printf(value.kind == IMPL_STRING ? "'%.*s'" : value.kind == IMPL_BOOLEAN ? "b%.*s" : "%.*s",
         (int)text.integer, text.text);
})";

constexpr const char* kTryAllInC = R"(
int main(void) {
  const impl_value values = operands();
  for (size_t f = 0; f < sizeof functions / sizeof *functions; ++f) {
    for (int64_t i = 0; i < values.integer * values.integer; ++i) {
      impl_scope scope = {{values.items[i / values.integer], values.items[i % values.integer]},
                          NULL, NULL, 0};
      const impl_value value = functions[f](&scope);
      if (scope.failure) printf("fails"); else show(&scope, value);
      printf("@");
      impl_free_until(&scope.memory, NULL);
    }
  }
})";

TEST_CASE("printed expressions give the evaluator's values, and fail where it does") {
  const std::vector<Value> operands{0,         1,       -1,     7,
                                    -3,        64,      true,   INT64_MAX,
                                    INT64_MIN, 2.5,     -0.5,   4.0,
                                    1e300,     1e-7,    0x1p63, "Half",
                                    " -12",    "1.5e3", "",     std::vector<Value>{3, 0.5}};
  std::vector<std::string> texts{"X", "Y"};
  for (int i = 0; i < 60; ++i) texts.back() = fmt::format("(X ? {} : 1)", texts.back());
  for (int i = 0; i < 150; ++i) texts.front() += " + Y";
  Random random(1);
  for (int i = 0; i < 500; ++i) texts.push_back(drawn_expression(random, i < 350 ? 1 : 2));

  CText text;
  text.add_template("head");
  text.add("#define IMPL_SLOTS 2");
  for (const char* name : {"value", "operators", "functions", "macros"}) text.add_template(name);
  CExpressions printer(text, {"s->slots[0]", "s->slots[1]"});
  std::vector<Expression> expressions;
  std::vector<std::string> functions;
  for (const std::string& written : texts) {
    expressions.push_back(Expression::parse(written, {"X", "Y"}, ""));
    functions.push_back(fmt::format("f{}", functions.size()));
    text.add(fmt::format("static impl_value {}(impl_scope* s) {{ (void)s; return {}; }}",
                         functions.back(), printer.value(expressions.back())));
  }
  text.add(fmt::format("static impl_value operands(void) {{ return {}; }}",
                       printer.value(Expression(operands))));
  text.add(fmt::format("static impl_value (*functions[])(impl_scope*) = {{{}}};", join(functions)));
  text.add(std::string(kShowInC) + kTryAllInC + "\n#endif");
  const auto printed = printed_by(text.finish("t").text, "#include \"header.h\"\n", "-lm");

  REQUIRE(printed.size() == texts.size() * operands.size() * operands.size());
  std::size_t values = 0;
  auto got = printed.begin();
  for (const Expression& expression : expressions) {
    for (std::size_t i = 0; i < operands.size() * operands.size(); ++i, ++got) {
      const std::vector<Value> slots{operands[i / operands.size()], operands[i % operands.size()]};
      std::string expected = "fails";
      try {
        expected = shown(expression.evaluate(slots));
        ++values;
      } catch (const InputError&) {
        // So must the C.
      }
      if (*got == expected) continue;
      FAIL_CHECK(expression.text(), " of ", shown(slots), " is ", expected, ", not ", *got);
      break;
    }
  }
  CHECK(values > printed.size() / 3);
}

TEST_CASE("members' names avoid keywords, macros and each other") {
  CHECK(join(c_member_names({"Width", "WIDTH", "class", "errno", "2 b", "_X", "cl_mem", ""})) ==
        "width, width_2, class_, errno_, the_2_b, the_x, the_cl_mem, the_");
}

}  // namespace
}  // namespace cltune::testing
