#include "reports/c_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <sstream>
#include <utility>

#include "tuner/support/embedded.hpp"
#include "tuner/support/hash.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

constexpr std::string_view kReservedWords =
    " alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char class"
    " co_await co_return co_yield compl complex concept const const_cast consteval constexpr"
    " constinit continue decltype default delete do double dynamic_cast else enum errno explicit"
    " export extern false far float for friend goto i386 if imaginary inline int interface linux"
    " long math_errhandling mips mutable namespace near new noexcept noreturn not not_eq nullptr"
    " operator or or_eq pixel private protected public register reinterpret_cast requires restrict"
    " return short signed sizeof small static static_assert static_cast stderr stdin stdout struct"
    " sun switch template this thread_local throw true try typedef typeid typename typeof"
    " typeof_unqual union unix unsigned using vector virtual void volatile while xor xor_eq ";

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

struct CToken {
  enum class Kind : std::uint8_t { word, literal, other };

  Kind kind = Kind::other;
  std::string_view text;
  bool is_in_comment = false;
};

std::vector<CToken> c_tokens(std::string_view text) {
  std::vector<CToken> tokens;
  bool is_in_comment = false;
  while (!text.empty()) {
    is_in_comment = text.starts_with("//") || (is_in_comment && text[0] != '\n');
    CToken::Kind kind = CToken::Kind::other;
    std::size_t size = 1;
    if (is_word_character(text[0])) {
      kind = CToken::Kind::word;
      while (size < text.size() && is_word_character(text[size])) ++size;
    } else if (!is_in_comment && (text[0] == '"' || text[0] == '\'')) {
      kind = CToken::Kind::literal;
      while (text.at(size) != text[0]) size += text[size] == '\\' ? 2 : 1;
      ++size;
    }
    tokens.push_back({kind, text.substr(0, size), is_in_comment});
    text.remove_prefix(size);
  }
  return tokens;
}

/// The private function or table that the paragraph defines; empty if it is something else.
std::string_view private_definition(const std::vector<CToken>& tokens) {
  std::string_view name;
  for (const CToken& token : tokens) {
    if (token.is_in_comment) continue;
    if (token.kind == CToken::Kind::word) {
      if (name.empty() && token.text != "static") return {};
      name = token.text;
    } else if (token.text == "(" || token.text == "[" || token.text == "=") {
      break;
    }
  }
  return name.starts_with("impl_") ? name : std::string_view();
}

std::string prefixed_word(std::string_view word, const std::string& prefix) {
  if (word.starts_with("tuned_")) return prefix + std::string(word.substr(5));
  if (word.starts_with("TUNED_")) return to_upper(prefix) + std::string(word.substr(5));
  if (word.starts_with("impl_")) return fmt::format("{}_{}", prefix, word);
  if (word.starts_with("IMPL_")) return fmt::format("{}_{}", to_upper(prefix), word);
  return std::string(word);
}

/// Also breaks the lines that printed expressions make too long.
void append_prefixed(std::string& text, const std::vector<CToken>& tokens,
                     const std::string& prefix) {
  constexpr std::size_t kWidth = 110;
  std::size_t line_start = text.size();
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const CToken& token = tokens[i];
    const bool may_break = token.text == " " && !token.is_in_comment && i > 0 &&
                           tokens[i - 1].text == "," && i + 1 < tokens.size() &&
                           tokens[i + 1].text != " ";
    if (may_break && text.size() - line_start > kWidth && text[line_start] != '#') {
      line_start = text.size() + 1;
      text += "\n        ";
      continue;
    }
    text += token.kind == CToken::Kind::word ? prefixed_word(token.text, prefix) : token.text;
    if (token.text == "\n") line_start = text.size();
  }
}

}  // namespace

std::string c_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || (c == '?' && literal.back() == '?')) {
      literal += {'\\', c};
    } else if (c == '\n' || c == '\t') {
      literal += c == '\n' ? "\\n" : "\\t";
    } else if (c < ' ' || c > '~') {
      literal += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    } else {
      literal += c;
    }
  }
  return literal + '"';
}

std::vector<std::string> c_member_names(const std::vector<std::string>& names) {
  std::vector<std::string> members;
  for (const std::string& name : names) {
    std::string member = to_lower(name);
    std::ranges::replace_if(member, std::not_fn(is_word_character), '_');
    if (!is_identifier(member) || member.starts_with('_') || member.starts_with("tuned_") ||
        member.starts_with("impl_") || member.starts_with("cl_")) {
      member.insert(0, member.starts_with('_') ? "the" : "the_");
    }
    if (kReservedWords.find(fmt::format(" {} ", member)) != std::string_view::npos ||
        member == "int64_t") {
      member += '_';
    }
    const std::string stem = member;
    for (int copy = 2; std::ranges::count(members, member) > 0; ++copy) {
      member = fmt::format("{}_{}", stem, copy);
    }
    members.push_back(member);
  }
  return members;
}

void CText::add(std::string paragraph) {
  while (paragraph.ends_with('\n')) paragraph.pop_back();
  if (!paragraph.empty()) paragraphs_.push_back(std::move(paragraph));
}

void CText::add_template(std::string_view name, const std::set<std::string>& features) {
  constexpr std::string_view kOpening = "#if TUNED_WITH_";
  std::istringstream lines(
      std::string(embedded_files().at(fmt::format("reports/templates/{}.h", name))));
  std::string paragraph;
  bool is_kept = true;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(kOpening)) {
      is_kept = features.contains(line.substr(kOpening.size()));
    } else if (line.starts_with("#endif  // TUNED_WITH_")) {
      is_kept = true;
    } else if (line.empty()) {
      add(std::exchange(paragraph, {}));
    } else if (is_kept && !line.starts_with("// clang-format")) {
      paragraph += line + '\n';
    }
  }
  add(paragraph);
}

std::string CText::array(std::string_view type, const std::string& items) {
  // Named after its contents, so that one more array renames no other.
  const auto [found, is_new] =
      arrays_.emplace(items, "impl_table_" + fingerprint(items).substr(0, 12));
  if (is_new) add(fmt::format("static const {} {}[] = {{{}}};", type, found->second, items));
  return found->second;
}

std::string CText::string(std::string_view text) {
  if (text.size() <= kLongestCLiteral) return c_literal(text);
  std::string items;
  for (const char c : text) items += fmt::format("'\\{:o}', ", static_cast<unsigned char>(c));
  return array("char", items + "0");
}

CText::Finished CText::finish(const std::string& prefix) const {
  std::set<std::string_view> used;
  std::vector<std::vector<CToken>> kept;
  for (std::size_t i = paragraphs_.size(); i-- > 0;) {
    std::vector<CToken> tokens = c_tokens(paragraphs_[i]);
    const std::string_view name = private_definition(tokens);
    if (!name.empty() && !used.contains(name)) continue;
    for (const CToken& token : tokens) {
      if (token.kind == CToken::Kind::word && !token.is_in_comment) used.insert(token.text);
    }
    kept.push_back(std::move(tokens));
  }
  Finished finished{.needs_libm = used.contains("impl_power") || used.contains("impl_sqrt") ||
                                  used.contains("impl_log2")};
  for (std::size_t i = kept.size(); i-- > 0;) {
    append_prefixed(finished.text, kept[i], prefix);
    finished.text += i > 0 ? "\n\n" : "\n";
  }
  if (finished.needs_libm) {
    finished.text.insert(finished.text.find("#include <stdarg.h>"),
                         "#include <math.h>  // In C, link with -lm.\n");
  }
  return finished;
}

}  // namespace cltune
