#include "tuner/draft/tokens.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::draft {
namespace {

constexpr std::size_t kLongestToken = 255;

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
bool is_small(char c) {
  return c >= 'a' && c <= 'z';
}
bool is_capital(char c) {
  return c >= 'A' && c <= 'Z';
}
bool is_word_character(char c) {
  return is_digit(c) || is_small(c) || is_capital(c) || c == '_';
}

std::string join_continued_lines(std::string_view source) {
  std::string text;
  for (const char c : source) {
    if (c == '\n' && text.ends_with('\\')) {
      text.pop_back();
    } else if (c != '\r') {
      text += c;
    }
  }
  return text;
}

std::size_t token_length(std::string_view rest) {
  std::size_t length = 1;
  if (rest[0] == '"' || rest[0] == '\'') {
    while (length < rest.size() && rest[length] != rest[0] && rest[length] != '\n') {
      length += rest[length] == '\\' ? 2 : 1;
    }
    return length < rest.size() && rest[length] == rest[0] ? length + 1
                                                           : std::min(length, rest.size());
  }
  const bool is_number =
      is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]));
  if (is_number || is_word_character(rest[0])) {
    for (; length < rest.size(); ++length) {
      const char c = rest[length];
      const bool is_sign =
          (c == '+' || c == '-') && is_one_of(rest.substr(length - 1, 1), "e E p P");
      if (!is_word_character(c) && !(is_number && (c == '.' || is_sign))) break;
    }
    return length;
  }
  if (is_one_of(rest.substr(0, 3), "<<= >>= ...")) return 3;
  const bool is_pair =
      is_one_of(rest.substr(0, 2), "## -> ++ -- << >> <= >= == != && || += -= *= /= %= &= |= ^=");
  return is_pair ? 2 : 1;
}

int bracket_change(const std::string& token) {
  if (token == "(" || token == "[" || token == "{") return 1;
  return token == ")" || token == "]" || token == "}" ? -1 : 0;
}

}  // namespace

void Budget::spend(std::size_t steps) {
  spent_ += steps;
  if (spent_ > kSteps) {
    throw InputError("it takes more than the limit of {} steps to read, with its macros expanded",
                     kSteps);
  }
}

std::vector<SourceLine> tokenise(std::string_view source, Budget& budget) {
  budget.spend(source.size() / 4);
  const std::string text = join_continued_lines(source);
  std::vector<SourceLine> lines(1);
  std::string_view rest = text;
  while (!rest.empty()) {
    std::size_t length = 1;
    if (rest[0] == '\n') {
      if (!lines.back().tokens.empty()) lines.emplace_back();
    } else if (rest.starts_with("//")) {
      length = std::min(rest.find('\n'), rest.size());
    } else if (rest.starts_with("/*")) {
      length = std::min(rest.find("*/", 2), rest.size() - 2) + 2;
    } else if (rest[0] > ' ' && rest[0] <= '~') {
      budget.spend(4);
      length = token_length(rest);
      SourceLine& line = lines.back();
      line.tokens.emplace_back(rest.substr(0, std::min(length, kLongestToken)));
      if (line.tokens.size() == 3) line.has_macro_parameters = rest.substr(length).starts_with('(');
    }
    rest.remove_prefix(length);
  }
  return lines;
}

const std::string& token_at(TokenSpan tokens, std::size_t at) {
  static const std::string kNone;
  return at < tokens.size() ? tokens[at] : kNone;
}

std::size_t closing_bracket(TokenSpan tokens, std::size_t open, Budget& budget) {
  int depth = 0;
  for (std::size_t at = open; at < tokens.size(); ++at) {
    budget.spend();
    depth += bracket_change(tokens[at]);
    if (depth <= 0) return at;
  }
  return tokens.size();
}

std::vector<TokenSpan> split_tokens(TokenSpan tokens, std::string_view separator, Budget& budget) {
  budget.spend(tokens.size());
  std::vector<TokenSpan> pieces;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    depth += bracket_change(tokens[at]);
    if (depth != 0 || tokens[at] != separator) continue;
    pieces.push_back(tokens.subspan(start, at - start));
    start = at + 1;
  }
  pieces.push_back(tokens.subspan(start));
  return pieces;
}

std::optional<std::int64_t> integer_literal(std::string_view token) {
  if (token.empty() || !is_digit(token[0])) return std::nullopt;
  const std::string digits(token.substr(0, token.find_last_not_of("uUlL") + 1));
  char* end = nullptr;
  const std::int64_t value = std::strtoll(digits.c_str(), &end, 0);
  if (*end != '\0' || value > std::int64_t{1} << 40) return std::nullopt;
  return value;
}

int precedence_of(std::string_view token) {
  constexpr std::array kLevels{"||",    "&&",        "|",     "^",   "&",
                               "== !=", "< <= > >=", "<< >>", "+ -", "* / %"};
  for (std::size_t level = 0; level < kLevels.size(); ++level) {
    if (is_one_of(token, kLevels[level])) return static_cast<int>(level) + 1;
  }
  return 0;
}

bool is_one_of(std::string_view word, std::string_view words) {
  if (word.empty() || word.find(' ') != std::string_view::npos) return false;
  for (std::size_t at = words.find(word); at != std::string_view::npos;
       at = words.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' '))
      return true;
  }
  return false;
}

bool has_word(std::string_view name, std::string_view words) {
  std::string spaced;
  char last = ' ';
  for (const char c : name) {
    if (is_capital(c) && is_small(last)) spaced += ' ';
    spaced += is_small(c) || is_capital(c) ? c : ' ';
    last = c;
  }
  return std::ranges::any_of(split(to_lower(spaced), ' '),
                             [&](const std::string& word) { return is_one_of(word, words); });
}

}  // namespace cltune::draft
