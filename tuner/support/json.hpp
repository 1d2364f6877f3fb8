#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "tuner/support/json_fwd.hpp"

namespace cltune {

/// Never fails: drivers' names and logs are not always UTF-8.
[[nodiscard]] inline std::string to_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

template <typename Item>
[[nodiscard]] Json json_or_null(const std::optional<Item>& item) {
  return item ? Json(*item) : Json();
}

}  // namespace cltune

// NOLINTBEGIN(bugprone-macro-parentheses)
/// Defines from_json for a struct, which it calls `object`. An absent field keeps its default, so
/// that what an earlier release stored still loads.
#define CLTUNE_JSON_READ(Type, object, ...)                                        \
  void from_json(const Json& json, Type& object) {                                 \
    auto& fields = object;                                                         \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(CLTUNE_JSON_READ_FIELD, __VA_ARGS__)) \
  }
/// Defines to_json as well.
#define CLTUNE_JSON_FIELDS(Type, object, ...)                                       \
  void to_json(Json& json, const Type& object) {                                    \
    const auto& fields = object;                                                    \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(CLTUNE_JSON_WRITE_FIELD, __VA_ARGS__)) \
  }                                                                                 \
  CLTUNE_JSON_READ(Type, object, __VA_ARGS__)
#define CLTUNE_JSON_WRITE_FIELD(field) json[#field] = fields.field;
#define CLTUNE_JSON_READ_FIELD(field) \
  if (json.contains(#field)) json.at(#field).get_to(fields.field);
// NOLINTEND(bugprone-macro-parentheses)
