#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cltune::draft {

using Tokens = std::vector<std::string>;
using TokenSpan = std::span<const std::string>;

/// The work that one draft may still do, so that no source takes long.
class Budget {
 public:
  /// Throws InputError once the work is used up.
  void spend(std::size_t steps = 1);
  [[nodiscard]] bool is_half_spent() const { return spent_ > kSteps / 2; }

 private:
  static constexpr std::size_t kSteps = 20'000'000;
  std::size_t spent_ = 0;
};

struct SourceLine {
  Tokens tokens;
  /// In a #define: whether a bracket follows the name with no space.
  bool has_macro_parameters = false;
};

/// Logical lines, without comments.
[[nodiscard]] std::vector<SourceLine> tokenise(std::string_view source, Budget& budget);

/// The token; empty past the end.
[[nodiscard]] const std::string& token_at(TokenSpan tokens, std::size_t at);

/// Where the bracket at `open` closes; the size if it never does.
[[nodiscard]] std::size_t closing_bracket(TokenSpan tokens, std::size_t open, Budget& budget);

/// The pieces between separators that are outside brackets.
[[nodiscard]] std::vector<TokenSpan> split_tokens(TokenSpan tokens, std::string_view separator,
                                                  Budget& budget);

/// A C integer literal up to 2^40.
[[nodiscard]] std::optional<std::int64_t> integer_literal(std::string_view token);

/// How tightly a binary operator binds, from 1 for `||`; 0 for any other token.
[[nodiscard]] int precedence_of(std::string_view token);

/// Whether the word is one of a list with spaces between its words.
[[nodiscard]] bool is_one_of(std::string_view word, std::string_view words);

/// Whether a part of the name, as in `tileSizeX` or `TILE_SIZE_X`, is one of the lower-case words.
[[nodiscard]] bool has_word(std::string_view name, std::string_view words);

}  // namespace cltune::draft
