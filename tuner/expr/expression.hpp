#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tuner/expr/value.hpp"

namespace cltune {

struct ExpressionNode;

/// An immutable expression tree whose names are bound to slots. Cheap to copy.
///
/// Parsing and evaluating throw InputError, whose message starts with `where` and quotes the text.
class Expression {
 public:
  /// The constant 0.
  Expression();
  explicit Expression(const Value& constant, std::string where = {});

  /// `names[i]` is read from slot i; any other name is an error.
  [[nodiscard]] static Expression parse(std::string text, const std::vector<std::string>& names,
                                        std::string where);

  [[nodiscard]] Value evaluate(std::span<const Value> slots) const;

  // Evaluate, and throw if the result is of another kind.
  [[nodiscard]] bool evaluate_bool(std::span<const Value> slots) const;
  [[nodiscard]] std::int64_t evaluate_integer(std::span<const Value> slots) const;
  [[nodiscard]] double evaluate_real(std::span<const Value> slots) const;
  [[nodiscard]] std::string evaluate_string(std::span<const Value> slots) const;

  /// The slots that it reads, ascending, each once.
  [[nodiscard]] const std::vector<std::size_t>& slots_read() const;

  /// The same function with every slot marked in `known` replaced by its value and the constant
  /// parts computed, dead branches dropped. A part that would fail is left to fail when reached.
  [[nodiscard]] Expression specialised(std::span<const Value> slots,
                                       const std::vector<bool>& known) const;

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] const std::string& where() const;
  [[nodiscard]] const ExpressionNode& root() const;

  /// Throws an InputError that names this expression and its place.
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  struct Data;
  Expression(ExpressionNode root, std::string text, std::string where);

  template <typename Convert>
  auto evaluate_as(std::span<const Value> slots, Convert convert) const;

  std::shared_ptr<const Data> data_;
};

}  // namespace cltune
