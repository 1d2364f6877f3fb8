#include "tuner/expr/expression.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "tuner/expr/evaluation.hpp"
#include "tuner/expr/parser.hpp"
#include "tuner/expr/specialisation.hpp"
#include "tuner/expr/tree.hpp"
#include "tuner/support/error.hpp"

namespace cltune {
namespace {

void gather_slots(const ExpressionNode& node, std::set<std::size_t>& slots) {
  if (node.operation == Operation::slot) slots.insert(node.slot);
  for (const ExpressionNode& operand : node.operands) gather_slots(operand, slots);
}

/// Text that parses to an equal value, so that 1 and '1' differ.
std::string literal_of(const Value& value) {
  std::string text;
  if (value.kind() == Value::Kind::string) {
    for (const char c : value.as_string()) {
      if (c == '\\' || c == '\'') text += '\\';
      text += c;
    }
    return fmt::format("'{}'", text);
  }
  if (value.kind() != Value::Kind::list) return value.to_string();
  for (const Value& item : value.as_list()) {
    text += fmt::format("{}{}", text.empty() ? "" : ", ", literal_of(item));
  }
  return fmt::format("[{}]", text);
}

[[noreturn]] void fail_in(const std::string& text, const std::string& where,
                          std::string_view cause) {
  constexpr std::size_t kQuotedBytes = 300;
  std::string quoted = text.substr(0, kQuotedBytes);
  std::ranges::replace(quoted, '\0', '?');  // It would end the message.
  throw InputError("{}{}in \"{}{}\": {}", where, where.empty() ? "" : ": ", quoted,
                   text.size() > kQuotedBytes ? "..." : "", cause);
}

}  // namespace

struct Expression::Data {
  ExpressionNode root;
  std::string text;
  std::string where;
  std::vector<std::size_t> slots_read;
};

Expression::Expression() : Expression(Value(0)) {}

Expression::Expression(const Value& constant, std::string where)
    : Expression(ExpressionNode{.value = constant}, literal_of(constant), std::move(where)) {}

Expression::Expression(ExpressionNode root, std::string text, std::string where) {
  std::set<std::size_t> slots;
  gather_slots(root, slots);
  data_ = std::make_shared<const Data>(
      Data{std::move(root), std::move(text), std::move(where), {slots.begin(), slots.end()}});
}

Expression Expression::parse(std::string text, const std::vector<std::string>& names,
                             std::string where) {
  ExpressionNode root;
  try {
    root = expr::parse_tree(text, names);
  } catch (const InputError& error) {
    fail_in(text, where, error.what());
  }
  return {std::move(root), std::move(text), std::move(where)};
}

template <typename Convert>
auto Expression::evaluate_as(std::span<const Value> slots, Convert convert) const {
  try {
    expr::Evaluation evaluation(slots);
    return convert(evaluation.value_of(data_->root));
  } catch (const InputError& error) {
    fail(error.what());
  }
}

Value Expression::evaluate(std::span<const Value> slots) const {
  return evaluate_as(slots, [](expr::Operand result) { return result.to_value(); });
}

bool Expression::evaluate_bool(std::span<const Value> slots) const {
  return evaluate_as(slots, [](expr::Operand result) { return result.as_bool(); });
}

std::int64_t Expression::evaluate_integer(std::span<const Value> slots) const {
  return evaluate_as(slots, [](expr::Operand result) { return result.as_integer(); });
}

double Expression::evaluate_real(std::span<const Value> slots) const {
  return evaluate_as(slots, [](expr::Operand result) { return result.as_real(); });
}

std::string Expression::evaluate_string(std::span<const Value> slots) const {
  return evaluate_as(slots, [](expr::Operand result) { return result.as_string(); });
}

const std::vector<std::size_t>& Expression::slots_read() const {
  return data_->slots_read;
}

Expression Expression::specialised(std::span<const Value> slots,
                                   const std::vector<bool>& known) const {
  return {expr::specialise_tree(root(), slots, known), text(), where()};
}

const std::string& Expression::text() const {
  return data_->text;
}

const std::string& Expression::where() const {
  return data_->where;
}

const ExpressionNode& Expression::root() const {
  return data_->root;
}

void Expression::fail(const std::string& cause) const {
  fail_in(text(), where(), cause);
}

}  // namespace cltune
