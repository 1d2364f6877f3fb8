#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tuner/space/problem.hpp"
#include "tuner/support/json_document.hpp"

namespace cltune {

/// The names that a problem file has declared so far, and the reading of expressions over them.
class ProblemScope {
 public:
  /// Whether an expression may depend on the config.
  enum class Parameters : std::uint8_t { allowed, refused };

  explicit ProblemScope(Problem& problem);

  /// Refuses a name that is taken or is no identifier, at the line of `declaration`.
  void declare(Variable variable, const JsonNode& declaration);

  /// A string is an expression; a number or boolean is itself.
  [[nodiscard]] Expression expression(const JsonNode& node, Parameters parameters) const;
  /// A list of expressions, or one on its own.
  [[nodiscard]] std::vector<Expression> expressions(const JsonNode& node,
                                                    Parameters parameters) const;
  /// A type's name, or an expression that gives one.
  [[nodiscard]] Expression type(const std::string& text, const JsonNode& node,
                                Parameters parameters) const;

  /// An expression that may also read an element's place, from the slots after those of names().
  [[nodiscard]] Expression element_formula(const JsonNode& node, std::size_t dimensions) const;

  /// Lets the expressions read from now on use `step`, the count of a repeated launch.
  void open_launches();
  void close_launches();

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  [[nodiscard]] Expression parse(const std::string& text, const JsonNode& node,
                                 Parameters parameters) const;
  void refuse_parameter(const Expression& expression, const Variable& read) const;

  Problem& problem_;
  std::vector<std::string> names_;
};

/// A number, boolean or string, taken as it is.
[[nodiscard]] Value literal_of(const JsonNode& node);

/// The place of the node's string among the words.
[[nodiscard]] std::size_t word_index(const JsonNode& node, const std::vector<std::string>& words);

/// The items of a list, or the node itself if it is no list.
[[nodiscard]] std::vector<const JsonNode*> one_or_many(const JsonNode& node);

}  // namespace cltune
