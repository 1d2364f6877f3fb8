#include "tuner/space/named_values.hpp"

#include <algorithm>

#include "tuner/support/json.hpp"
#include "tuner/support/text.hpp"

namespace cltune {

const Value* find_value(const NamedValues& values, std::string_view name) {
  const auto found = std::ranges::find(values, name, &NamedValue::name);
  return found != values.end() ? &found->value : nullptr;
}

std::string describe(const NamedValues& values) {
  std::vector<std::string> pieces;
  for (const auto& [name, value] : values) pieces.push_back(name + "=" + value.to_string());
  return join(pieces, " ");
}

std::string describe_values(const NamedValues& values) {
  std::vector<std::string> pieces;
  for (const auto& [name, value] : values) {
    // Bare numbers would not say what they count, unless they are a size or a filter's.
    const std::string text = value.to_string();
    const bool is_extent = text.find('x') != std::string::npos &&
                           text.find_first_not_of("0123456789x") == std::string::npos;
    const bool needs_name = value.is_number() || (is_extent && name != "size" && name != "filter");
    pieces.push_back((needs_name ? name + "=" : "") + value.to_string());
  }
  return pieces.empty() ? "default" : join(pieces, " ");
}

Json json_of(const Value& value) {
  switch (value.kind()) {
    case Value::Kind::boolean:
      return value.as_bool();
    case Value::Kind::integer:
      return value.as_integer();
    case Value::Kind::real:
      return value.as_real();
    default:
      return value.to_string();
  }
}

Json json_of(const NamedValues& values) {
  Json object = Json::object();
  for (const auto& [name, value] : values) object[name] = json_of(value);
  return object;
}

NamedValues named_values_from(const Json& object) {
  NamedValues values;
  for (const auto& [name, item] : object.items()) {
    values.push_back({name, item.is_boolean()          ? Value(item.get<bool>())
                            : item.is_number_integer() ? Value(item.get<std::int64_t>())
                            : item.is_number()         ? Value(item.get<double>())
                                                       : Value(item.get<std::string>())});
  }
  return values;
}

}  // namespace cltune
