#include "tuner/expr/lexer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>
#include <utility>

#include "tuner/support/error.hpp"

namespace cltune::expr {
namespace {

constexpr auto kKeywords =
    std::to_array<std::string_view>({"and", "or", "not", "in", "if", "else", "for"});
constexpr auto kSymbolPairs =
    std::to_array<std::string_view>({"**", "//", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"});
constexpr std::string_view kSymbols = "+-*/%&|^~!<>?:,()[]";

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_word_character(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '.';
}

Token read_word(std::string_view rest, std::size_t column) {
  const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, is_word_character));
  if (word == "true" || word == "True") return {Token::Kind::literal, word, column, true};
  if (word == "false" || word == "False") return {Token::Kind::literal, word, column, false};
  const bool is_keyword = std::ranges::find(kKeywords, word) != kKeywords.end();
  return {is_keyword ? Token::Kind::symbol : Token::Kind::name, word, column};
}

Token read_number(std::string_view rest, std::size_t column) {
  const bool is_hex = rest.starts_with("0x") || rest.starts_with("0X");
  std::size_t length = 1;
  for (; length < rest.size(); ++length) {
    const bool after_e = !is_hex && (rest[length - 1] == 'e' || rest[length - 1] == 'E');
    const char c = rest[length];
    if (!is_word_character(c) && !(after_e && (c == '+' || c == '-'))) break;
  }
  const std::string_view word = rest.substr(0, length);
  const char* const end = word.data() + length;
  const auto check = [&](std::from_chars_result result) {
    if (result.ptr != end || result.ec == std::errc::invalid_argument) {
      fail_at_column(column, fmt::format("\"{}\" is not a number", word));
    }
    if (result.ec != std::errc{}) {
      fail_at_column(column, fmt::format("{} does not fit in 64 bits", word));
    }
  };
  if (!is_hex && !std::ranges::all_of(word, is_digit)) {
    double real = 0;
    check(std::from_chars(word.data(), end, real));
    return {Token::Kind::literal, word, column, real};
  }
  std::int64_t integer = 0;
  check(std::from_chars(word.data() + (is_hex ? 2 : 0), end, integer, is_hex ? 16 : 10));
  if (!is_hex && word[0] == '0' && integer != 0) {
    fail_at_column(column, fmt::format("{} would be octal in C; remove the leading zero", word));
  }
  return {Token::Kind::literal, word, column, integer};
}

Token read_string(std::string_view rest, std::size_t column) {
  constexpr std::string_view kEscapes = "\\'\"nt";
  constexpr std::string_view kEscaped = "\\'\"\n\t";
  std::string text;
  for (std::size_t at = 1; at < rest.size(); ++at) {
    if (rest[at] == rest[0]) {
      return {Token::Kind::literal, rest.substr(0, at + 1), column, std::move(text)};
    }
    if (rest[at] != '\\' || at + 1 == rest.size()) {
      text += rest[at];
    } else if (const std::size_t escape = kEscapes.find(rest[++at]); escape != kEscapes.npos) {
      text += kEscaped[escape];
    } else {
      fail_at_column(column + at - 1, R"(unknown escape; the choices are \\, \', \", \n, \t)");
    }
  }
  fail_at_column(column, "this string is never closed");
}

Token read_token(std::string_view rest, std::size_t column) {
  const char c = rest[0];
  if (is_digit(c) || (c == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    return read_number(rest, column);
  }
  if (c != '.' && is_word_character(c)) return read_word(rest, column);
  if (c == '\'' || c == '"') return read_string(rest, column);
  if (std::ranges::find(kSymbolPairs, rest.substr(0, 2)) != kSymbolPairs.end()) {
    return {Token::Kind::symbol, rest.substr(0, 2), column};
  }
  if (kSymbols.find(c) != kSymbols.npos) return {Token::Kind::symbol, rest.substr(0, 1), column};
  if (c == '=') fail_at_column(column, "unexpected \"=\"; to compare, write ==");
  if (c > ' ' && c <= '~') fail_at_column(column, fmt::format("unexpected \"{}\"", c));
  fail_at_column(column, "unexpected character; use ASCII operators and straight quotes");
}

}  // namespace

void fail_at_column(std::size_t column, std::string_view cause) {
  throw InputError("column {}: {}", column, cause);
}

std::vector<Token> tokenise(std::string_view text) {
  constexpr std::string_view kBlank = " \t\r\n";
  std::vector<Token> tokens;
  for (std::size_t at = text.find_first_not_of(kBlank); at != text.npos;) {
    tokens.push_back(read_token(text.substr(at), at + 1));
    at = text.find_first_not_of(kBlank, at + tokens.back().text.size());
  }
  tokens.push_back({Token::Kind::end, {}, text.size() + 1});
  return tokens;
}

}  // namespace cltune::expr
