#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tuner/expr/value.hpp"

namespace cltune::expr {

struct Token {
  /// Keywords are symbols.
  enum class Kind : std::uint8_t { literal, name, symbol, end };

  Kind kind = Kind::end;
  std::string_view text;
  std::size_t column = 0;  ///< In bytes, from 1.
  Value value;             ///< Of a literal.
};

/// The tokens, which point into `text`, and then one of kind `end`.
[[nodiscard]] std::vector<Token> tokenise(std::string_view text);

[[noreturn]] void fail_at_column(std::size_t column, std::string_view cause);

}  // namespace cltune::expr
