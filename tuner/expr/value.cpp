#include "tuner/expr/value.hpp"

#include <array>
#include <cmath>
#include <utility>

#include "tuner/expr/operators.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {

Value::Value(const char* text) : Value(std::string(text)) {}

Value::Value(std::string text)
    : kind_(Kind::string), string_or_list_(std::make_shared<std::string>(std::move(text))) {}

Value::Value(std::vector<Value> items)
    : kind_(Kind::list), string_or_list_(std::make_shared<std::vector<Value>>(std::move(items))) {}

bool Value::as_bool() const {
  if (!is_number()) fail_kind("true or false");
  return as_real() != 0;
}

std::int64_t Value::whole_real() const {
  if (kind_ != Kind::real) fail_kind("an integer");
  if (real_ != std::floor(real_)) {
    throw InputError("expected an integer, but got {}; to divide, use // or ceil_div", real_);
  }
  if (real_ < -0x1p63 || real_ >= 0x1p63) throw InputError("{} overflows a 64-bit integer", real_);
  return static_cast<std::int64_t>(real_);
}

const std::string& Value::as_string() const {
  if (kind_ != Kind::string) fail_kind("a string");
  return *static_cast<const std::string*>(string_or_list_.get());
}

const std::vector<Value>& Value::as_list() const {
  if (kind_ != Kind::list) fail_kind("a list");
  return *static_cast<const std::vector<Value>*>(string_or_list_.get());
}

std::string Value::to_string() const {
  if (kind_ == Kind::boolean) return integer_ != 0 ? "true" : "false";
  if (kind_ == Kind::integer) return std::to_string(integer_);
  if (kind_ == Kind::real) return fmt::format("{}", real_);
  if (kind_ == Kind::string) return as_string();
  std::vector<std::string> items;
  for (const Value& item : as_list()) items.push_back(item.to_string());
  return fmt::format("[{}]", join(items));
}

std::string Value::describe() const {
  constexpr std::array kNames{"boolean", "integer", "real", "string", "list"};
  constexpr std::size_t kShownBytes = 60;
  std::string text = to_string();
  if (text.size() > kShownBytes) text = text.substr(0, kShownBytes) + "...";
  return fmt::format("the {0} {1}{2}{1}", kNames.at(static_cast<std::size_t>(kind_)),
                     kind_ == Kind::string ? "\"" : "", text);
}

void Value::fail_kind(const char* expected) const {
  throw InputError("expected {}, but got {}", expected, describe());
}

bool operator==(const Value& left, const Value& right) {
  if (left.is_number() && right.is_number()) {
    return std::is_eq(expr::order_numbers(expr::Operand(left), expr::Operand(right)));
  }
  if (left.kind_ != right.kind_) return false;
  return left.kind_ == Value::Kind::string ? left.as_string() == right.as_string()
                                           : left.as_list() == right.as_list();
}

}  // namespace cltune
