#pragma once

#include <string>
#include <vector>

#include "reports/c_text.hpp"
#include "tuner/expr/expression.hpp"
#include "tuner/expr/tree.hpp"

namespace cltune {

/// A C constant that means exactly this number.
[[nodiscard]] std::string c_integer(std::int64_t number);
[[nodiscard]] std::string c_real(double number);

/// Prints expressions as C that calls reports/templates/, with an `impl_scope* s` at hand. The
/// tables and functions that they need are added to the text, which must outlive the printer.
class CExpressions {
 public:
  /// `slots[i]` is the C that reads slot i.
  CExpressions(CText& text, std::vector<std::string> slots);

  /// An impl_value.
  [[nodiscard]] std::string value(const Expression& expression);
  /// An int.
  [[nodiscard]] std::string condition(const Expression& expression);
  /// An impl_value that lists their values.
  [[nodiscard]] std::string list(const std::vector<Expression>& expressions);
  /// What initialises a constant impl_value.
  [[nodiscard]] std::string initialiser(const Value& value);

 private:
  struct Place {
    /// The comprehension variables in scope.
    std::size_t locals = 0;
    std::size_t depth = 0;
  };

  std::string value_of(const ExpressionNode& node, Place place);
  std::string condition_of(const ExpressionNode& node, Place place);
  std::string constant(const Value& value);
  std::string items_table(const Value& list);
  std::string call(const ExpressionNode& node, Place place);
  std::string chain(const ExpressionNode& node, Place place);
  std::string clauses(const ExpressionNode& node, std::size_t locals, const std::string& indent);
  /// Adds a function with this body, and gives a call of it.
  std::string function(const std::string& body, std::size_t locals);

  CText* text_;
  std::vector<std::string> slots_;
  std::set<std::string> functions_;
};

}  // namespace cltune
