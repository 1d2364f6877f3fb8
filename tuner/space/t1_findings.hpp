#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tuner/support/json_document.hpp"

namespace cltune::t1 {

/// What a T1 file asks for that is not done as written.
class Findings {
 public:
  void note(const JsonNode& place, const std::string& text);
  /// Names a field that has no effect.
  void pass_over(const JsonNode& field);
  /// Passes over the members that are not `known`, except nulls. Throws InputError for one that
  /// looks like a misspelling of a known key that is absent.
  void pass_over_others(const JsonNode& object, const std::vector<std::string>& known);

  /// Runs a step that the space does not need. Its InputError becomes an obstacle.
  void attempt(const std::function<void()>& step);

  [[nodiscard]] std::vector<std::string> notes(const std::string& file_name) const;
  /// One to a line; empty if the problem can be run.
  [[nodiscard]] std::string obstacles() const;

 private:
  std::vector<std::string> notes_;
  std::vector<std::string> passed_over_;
  std::vector<std::string> obstacles_;
};

/// An optional member; null if it is absent or null.
[[nodiscard]] const JsonNode* field_of(const JsonNode& object, std::string_view key);

/// The node's text, which must be one of `choices`.
[[nodiscard]] const std::string& choice_of(const JsonNode& node,
                                           const std::vector<std::string>& choices);

/// An object with one member, at that member's place.
[[nodiscard]] JsonNode object_with(const std::string& key, JsonNode value);

}  // namespace cltune::t1
