#include "reports/c_expression.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "tuner/support/hash.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

/// C99 promises 63 levels of brackets, and an operator takes up to three.
constexpr std::size_t kDeepestInlineNode = 16;

const char* operator_function(Operation operation) {
  using enum Operation;
  static const std::map<Operation, const char*> kNames{{index, "index"},
                                                       {negate, "negate"},
                                                       {unary_plus, "unary_plus"},
                                                       {invert, "invert"},
                                                       {add, "add"},
                                                       {subtract, "subtract"},
                                                       {multiply, "multiply"},
                                                       {divide, "divide"},
                                                       {modulo, "modulo"},
                                                       {floor_divide, "floor_divide"},
                                                       {power, "power"},
                                                       {shift_left, "shift_left"},
                                                       {bit_and, "bit_and"},
                                                       {shift_right, "shift_right"},
                                                       {bit_or, "bit_or"},
                                                       {bit_xor, "bit_xor"}};
  return kNames.at(operation);
}

const char* builtin_function(Builtin function) {
  // In the order of Builtin.
  constexpr std::array kNames{
      "min",     "max",      "abs",      "floor",    "ceil",          "round",
      "to_int",  "to_float", "sqrt",     "log2",     "len",           "sum",
      "as_list", "range",    "ceil_div", "round_up", "powers_of_two", "is_power_of_two",
      "size_of", "power",    "any",      "all"};
  static_assert(kNames.size() == static_cast<std::size_t>(Builtin::all) + 1);
  return kNames.at(static_cast<std::size_t>(function));
}

std::string c_comparison(Operation operation, const std::string& left, const std::string& right) {
  using enum Operation;
  if (operation == equal || operation == not_equal) {
    return fmt::format("{}impl_equal({}, {})", operation == equal ? "" : "!", left, right);
  }
  if (operation == in || operation == not_in) {
    return fmt::format("{}impl_in(s, {}, {})", operation == in ? "" : "!", left, right);
  }
  const char* sign = operation == less         ? "<"
                     : operation == less_equal ? "<="
                     : operation == greater    ? ">"
                                               : ">=";
  return fmt::format("(impl_order(s, {}, {}) {} 0)", left, right, sign);
}

bool is_c_condition(Operation operation) {
  return is_comparison(operation) || operation == Operation::logical_not ||
         operation == Operation::logical_and || operation == Operation::logical_or;
}

}  // namespace

std::string c_integer(std::int64_t number) {
  return number == INT64_MIN ? "INT64_MIN" : std::to_string(number);
}

std::string c_real(double number) {
  const std::string text = fmt::format("{}", number);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

CExpressions::CExpressions(CText& text, std::vector<std::string> slots)
    : text_(&text), slots_(std::move(slots)) {}

std::string CExpressions::value(const Expression& expression) {
  return value_of(expression.specialised({}, {}).root(), {});
}

std::string CExpressions::condition(const Expression& expression) {
  return condition_of(expression.specialised({}, {}).root(), {});
}

std::string CExpressions::list(const std::vector<Expression>& expressions) {
  std::string text = fmt::format("impl_list(s, {}", expressions.size());
  for (const Expression& expression : expressions) text += ", " + value(expression);
  return text + ")";
}

std::string CExpressions::initialiser(const Value& value) {
  switch (value.kind()) {
    case Value::Kind::boolean:
      return fmt::format("IMPL_BOOLEAN_OF({})", value.as_integer());
    case Value::Kind::integer:
      return fmt::format("IMPL_INTEGER_OF({})", c_integer(value.as_integer()));
    case Value::Kind::real:
      return fmt::format("IMPL_REAL_OF({})", c_real(value.as_real()));
    case Value::Kind::string:
      return fmt::format("IMPL_STRING_OF({})", text_->string(value.as_string()));
    case Value::Kind::list:
      break;
  }
  return fmt::format("IMPL_LIST_OF({}, {})", items_table(value), value.as_list().size());
}

std::string CExpressions::items_table(const Value& list) {
  std::vector<std::string> items;
  items.reserve(list.as_list().size());
  for (const Value& item : list.as_list()) items.push_back(initialiser(item));
  return items.empty() ? "NULL" : text_->array("impl_value", join(items));
}

std::string CExpressions::constant(const Value& value) {
  switch (value.kind()) {
    case Value::Kind::boolean:
      return fmt::format("impl_boolean({})", value.as_integer());
    case Value::Kind::integer:
      return fmt::format("impl_integer({})", c_integer(value.as_integer()));
    case Value::Kind::real:
      return fmt::format("impl_real(s, {})", c_real(value.as_real()));
    case Value::Kind::string:
      return fmt::format("IMPL_TEXT({})", text_->string(value.as_string()));
    case Value::Kind::list:
      break;
  }
  return fmt::format("impl_items({}, {})", items_table(value), value.as_list().size());
}

std::string CExpressions::function(const std::string& body, std::size_t locals) {
  std::string parameters = "impl_scope* s";
  std::string arguments = "s";
  std::string unused = "(void)s;";
  for (std::size_t i = 0; i < locals; ++i) {
    parameters += fmt::format(", impl_value item{}", i);
    arguments += fmt::format(", item{}", i);
    unused += fmt::format(" (void)item{};", i);
  }
  const std::string name = "impl_part_" + fingerprint(parameters + body).substr(0, 12);
  if (functions_.insert(name).second) {
    text_->add(fmt::format("static inline impl_value {}({}) {{\n  {}\n{}}}", name, parameters,
                           unused, body));
  }
  return fmt::format("{}({})", name, arguments);
}

std::string CExpressions::call(const ExpressionNode& node, Place place) {
  std::vector<std::string> arguments;
  arguments.reserve(node.operands.size());
  for (const ExpressionNode& operand : node.operands) arguments.push_back(value_of(operand, place));
  if (node.operation == Operation::list) {
    arguments.insert(arguments.begin(), std::to_string(arguments.size()));
    return fmt::format("impl_list(s, {})", join(arguments));
  }
  if (node.operation != Operation::call) {
    return fmt::format("impl_{}(s, {})", operator_function(node.operation), join(arguments));
  }
  if (node.function == Builtin::range) {
    if (arguments.size() == 1) arguments.insert(arguments.begin(), constant(0));
    if (arguments.size() == 2) arguments.push_back(constant(1));
  }
  const bool is_of_list =
      (node.function == Builtin::min || node.function == Builtin::max) && arguments.size() == 1;
  return fmt::format("impl_{}{}(s, {})", builtin_function(node.function), is_of_list ? "_of" : "",
                     join(arguments));
}

std::string CExpressions::chain(const ExpressionNode& node, Place place) {
  std::string body;
  for (std::size_t i = 0; i < node.operands.size(); ++i) {
    body += fmt::format("  const impl_value link{} = {};\n", i,
                        value_of(node.operands[i], {place.locals}));
    if (i == 0) continue;
    body += fmt::format("  if (!{}) return impl_boolean(0);\n",
                        c_comparison(node.comparisons[i - 1], fmt::format("link{}", i - 1),
                                     fmt::format("link{}", i)));
  }
  return function(body + "  return impl_boolean(1);\n", place.locals);
}

std::string CExpressions::clauses(const ExpressionNode& node, std::size_t locals,
                                  const std::string& indent) {
  if (node.operation != Operation::for_clause && node.operation != Operation::if_clause) {
    return fmt::format("{}impl_append(s, &list, {});\n", indent, value_of(node, {locals}));
  }
  std::string text;
  if (node.operation == Operation::if_clause) {
    text = fmt::format("{}if ({}) {{\n", indent, condition_of(node.operands[0], {locals}));
  } else {
    text = fmt::format(
        "{0}const impl_value all{1} = impl_as_list(s, {2});\n"
        "{0}for (int64_t i{1} = 0; i{1} < all{1}.integer && !s->failure; ++i{1}) {{\n"
        "{0}  const impl_value item{1} = all{1}.items[i{1}];\n"
        "{0}  (void)item{1};\n",
        indent, locals, value_of(node.operands[0], {locals}));
    ++locals;
  }
  return text + clauses(node.operands[1], locals, indent + "  ") + indent + "}\n";
}

std::string CExpressions::value_of(const ExpressionNode& node, Place place) {
  if (place.depth > kDeepestInlineNode && !node.operands.empty()) {
    return function(fmt::format("  return {};\n", value_of(node, {place.locals})), place.locals);
  }
  if (is_c_condition(node.operation)) {
    return fmt::format("impl_boolean({})", condition_of(node, place));
  }
  ++place.depth;
  switch (node.operation) {
    case Operation::constant:
      return constant(node.value);
    case Operation::slot:
      return slots_.at(node.slot);
    case Operation::local:
      return fmt::format("item{}", node.slot);
    case Operation::conditional: {
      // One at a time, since each may add to the text, whose order must not depend on the compiler.
      const std::string test = condition_of(node.operands[0], place);
      const std::string if_true = value_of(node.operands[1], place);
      return fmt::format("({} ? {} : {})", test, if_true, value_of(node.operands[2], place));
    }
    case Operation::chain:
      return chain(node, place);
    case Operation::comprehension:
      return function(fmt::format("  impl_value list = impl_items(NULL, 0);\n{}  return list;\n",
                                  clauses(node.operands[0], place.locals, "  ")),
                      place.locals);
    default:
      return call(node, place);
  }
}

std::string CExpressions::condition_of(const ExpressionNode& node, Place place) {
  if (node.operation == Operation::constant && node.value.is_number()) {
    return node.value.as_bool() ? "1" : "0";
  }
  if (!is_c_condition(node.operation) || place.depth > kDeepestInlineNode) {
    return fmt::format("impl_truth(s, {})", value_of(node, place));
  }
  ++place.depth;
  if (is_comparison(node.operation)) {
    const std::string left = value_of(node.operands[0], place);
    return c_comparison(node.operation, left, value_of(node.operands[1], place));
  }
  const std::string first = condition_of(node.operands[0], place);
  if (node.operation == Operation::logical_not) return "!" + first;
  return fmt::format("({} {} {})", first, node.operation == Operation::logical_and ? "&&" : "||",
                     condition_of(node.operands[1], place));
}

}  // namespace cltune
