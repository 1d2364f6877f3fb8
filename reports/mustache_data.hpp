#pragma once

#include <kainjow/mustache.hpp>
#include <string>

#include "tuner/support/json.hpp"

namespace cltune {

/// The document for a template, with its numbers and strings as `spell` gives them. Null and empty
/// text count as false.
inline kainjow::mustache::data mustache_data(const Json& json, std::string (*spell)(const Json&)) {
  namespace mustache = kainjow::mustache;
  if (json.is_object()) {
    mustache::object fields;
    for (const auto& [name, value] : json.items())
      fields.emplace(name, mustache_data(value, spell));
    return {fields};
  }
  if (json.is_array()) {
    mustache::list items;
    items.reserve(json.size());
    for (const Json& item : json) items.push_back(mustache_data(item, spell));
    return {items};
  }
  if (json.is_boolean()) return {json.get<bool>()};
  const std::string text = json.is_null() ? "" : spell(json);
  return text.empty() ? mustache::data(false) : mustache::data(text);
}

}  // namespace cltune
