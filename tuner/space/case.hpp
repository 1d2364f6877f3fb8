#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "tuner/space/named_values.hpp"

namespace cltune {

/// What the user fixes: one value for each of the problem's case fields.
using Case = NamedValues;

/// One thing that the user fixes, such as the filter size.
struct CaseField {
  enum class Kind : std::uint8_t { choice, integer, extent };

  std::string name;
  Kind kind = Kind::choice;
  /// What expressions call it: its own name, or one name for each side of an extent.
  std::vector<std::string> variables;
  std::vector<Value> choices;
  std::int64_t least = 1;
  std::int64_t most = std::numeric_limits<std::int32_t>::max();
  std::vector<Value> defaults;
  /// Reaches the kernel as an argument, so that one binary serves every value.
  bool known_at_run_time = false;

  /// The values that "5", "3x7", "3..15" or "half" stand for. Throws InputError.
  [[nodiscard]] std::vector<Value> parse(std::string_view text) const;

  /// What each of `variables` holds when the field has this value.
  [[nodiscard]] std::vector<Value> unpack(const Value& value) const;
  /// The inverse of unpack. Throws InputError if the value is not allowed.
  [[nodiscard]] Value pack(const std::vector<Value>& parts) const;

  /// How unlike two values of an integer or an extent are: about 0.7 for each side that doubles.
  [[nodiscard]] double log_distance(const Value& one, const Value& other) const;

  /// "1x1 to 31x31", "fp16, fp32, fp64".
  [[nodiscard]] std::string describe_allowed() const;
};

/// `NAME=V[,V...]`: values for a case field or a parameter, as typed.
struct Setting {
  std::string name;
  std::vector<std::string> values;
};

/// The one of `values` that the text spells; null if there is none.
[[nodiscard]] const Value* match_value(const std::vector<Value>& values, std::string_view text);
[[nodiscard]] std::vector<std::string> value_texts(const std::vector<Value>& values);

/// Every combination of the values set, with defaults for the rest. Ignores other names.
[[nodiscard]] std::vector<Case> select_cases(const std::vector<CaseField>& fields,
                                             const std::vector<Setting>& settings);

}  // namespace cltune
