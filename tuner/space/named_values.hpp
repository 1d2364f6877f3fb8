#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tuner/expr/value.hpp"
#include "tuner/support/json_fwd.hpp"

namespace cltune {

struct NamedValue {
  std::string name;
  Value value;

  friend bool operator==(const NamedValue&, const NamedValue&) = default;
};

/// A case or a config as people and databases know it, in the problem's order.
using NamedValues = std::vector<NamedValue>;

/// Null if there is no such name.
[[nodiscard]] const Value* find_value(const NamedValues& values, std::string_view name);

/// "BLOCK_X=32 STAGING=local".
[[nodiscard]] std::string describe(const NamedValues& values);
/// "5x5 fp32 1920x1080 zero".
[[nodiscard]] std::string describe_values(const NamedValues& values);

[[nodiscard]] Json json_of(const Value& value);
[[nodiscard]] Json json_of(const NamedValues& values);
[[nodiscard]] NamedValues named_values_from(const Json& object);

}  // namespace cltune
