#include "tuner/draft/preprocessor.hpp"

#include <algorithm>

#include "tuner/draft/types.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::draft {
namespace {

constexpr int kDeepestExpansion = 100;

/// The value of an `#if` in which only numbers and operators are left.
class Condition {
 public:
  explicit Condition(TokenSpan tokens) : tokens_(tokens) {}

  std::int64_t choice(int depth = 0) {
    const std::int64_t test = binary(1, depth);
    if (depth > kDeepestExpansion || token_at(tokens_, at_) != "?") return test;
    ++at_;
    const std::int64_t yes = choice(depth + 1);
    ++at_;
    const std::int64_t no = choice(depth + 1);
    return test != 0 ? yes : no;
  }

 private:
  static std::int64_t apply(const std::string& sign, std::int64_t a, std::int64_t b) {
    const auto bits = static_cast<std::uint64_t>(a);  // Wraps instead of overflowing.
    if (sign == "+") return static_cast<std::int64_t>(bits + b);
    if (sign == "-") return static_cast<std::int64_t>(bits - b);
    if (sign == "*") return static_cast<std::int64_t>(bits * b);
    if (sign == "<<") return static_cast<std::int64_t>(bits << (b & 63));
    if (sign == ">>") return a >> (b & 63);
    if (sign == "/") return b > 0 ? a / b : 0;
    if (sign == "%") return b > 0 ? a % b : 0;
    if (sign == "&") return a & b;
    if (sign == "|") return a | b;
    if (sign == "^") return a ^ b;
    if (sign == "&&") return a != 0 && b != 0;
    if (sign == "||") return a != 0 || b != 0;
    if (a == b) return is_one_of(sign, "== <= >=");
    return is_one_of(sign, a < b ? "!= < <=" : "!= > >=");
  }

  std::int64_t binary(int least, int depth) {
    std::int64_t left = operand(depth);
    while (precedence_of(token_at(tokens_, at_)) >= least) {
      const std::string& sign = tokens_[at_++];
      left = apply(sign, left, binary(precedence_of(sign) + 1, depth));
    }
    return left;
  }

  std::int64_t operand(int depth) {
    const std::string& token = token_at(tokens_, at_++);
    if (depth > kDeepestExpansion) return 0;
    if (token == "!") return operand(depth + 1) == 0;
    if (token == "~") return ~operand(depth + 1);
    if (token == "-" || token == "+") return apply(token, 0, operand(depth + 1));
    if (token != "(") return integer_literal(token).value_or(token == "true");
    const std::int64_t value = choice(depth + 1);
    ++at_;
    return value;
  }

  TokenSpan tokens_;
  std::size_t at_ = 0;
};

class Preprocessor {
 public:
  Preprocessor(const MacroValues& assumed, Budget& budget) : assumed_(assumed), budget_(budget) {
    for (const char* name : {"__OPENCL_VERSION__", "__OPENCL_C_VERSION__", "CL_VERSION_1_2"}) {
      macros_[name].body = {"120"};
    }
    for (const char* name : {"cl_khr_fp64", "__IMAGE_SUPPORT__", "__ENDIAN_LITTLE__"}) {
      macros_[name].body = {"1"};
    }
  }

  Preprocessed run(const std::vector<SourceLine>& lines) {
    for (const SourceLine& line : lines) {
      budget_.spend(line.tokens.size());
      if (token_at(line.tokens, 0) == "#") {
        flush();
        if (line.tokens.size() > 1) directive(line);
      } else if (is_on()) {
        pending_.insert(pending_.end(), line.tokens.begin(), line.tokens.end());
      }
    }
    flush();
    return std::move(result_);
  }

 private:
  struct Macro {
    std::optional<Tokens> parameters;
    Tokens body;
    bool is_expanding = false;
  };
  struct Branch {
    bool is_on;
    bool is_settled;
    /// The names whose definition it tests.
    Tokens tested;
  };

  [[nodiscard]] bool is_on() const { return branches_.empty() || branches_.back().is_on; }

  void flush() {
    expand(pending_, result_.tokens, 0);
    pending_.clear();
  }

  void directive(const SourceLine& line) {
    const std::string& word = line.tokens[1];
    const TokenSpan rest = TokenSpan(line.tokens).subspan(2);
    if (is_one_of(word, "if ifdef ifndef")) branches_.push_back({false, !is_on(), {}});
    if (is_one_of(word, "if ifdef ifndef elif else endif")) {
      if (!branches_.empty()) enter_branch(word, rest);
    } else if (!is_on()) {
      return;
    } else if (word == "define" && is_identifier(token_at(rest, 0))) {
      define(rest, line.has_macro_parameters);
    } else if (word == "undef") {
      macros_.erase(token_at(rest, 0));
    } else if (word == "error" || word == "include") {
      (word == "error" ? result_.errors : result_.missing_includes)
          .push_back(join({rest.begin(), rest.end()}, word == "error" ? " " : ""));
    } else if (word == "pragma" && token_at(rest, 0) == "unroll") {
      // As a statement, so that its count is seen to be used.
      pending_.assign(rest.begin() + 1, rest.end());
      if (!pending_.empty()) pending_.emplace_back(";");
    }
  }

  void enter_branch(const std::string& word, TokenSpan rest) {
    Branch& branch = branches_.back();
    if (word == "endif") {
      branches_.pop_back();
      return;
    }
    if (branch.is_settled || word == "else") {
      branch.is_on = !branch.is_settled;
    } else if (word == "ifdef" || word == "ifndef") {
      branch.is_on = is_defined(token_at(rest, 0)) == (word == "ifdef");
    } else {
      branch.is_on = holds(rest);
    }
    branch.is_settled = branch.is_settled || branch.is_on;
  }

  bool is_defined(const std::string& name) {
    if (macros_.contains(name)) return true;
    if (!is_identifier(name) || is_built_in(name)) return false;
    branches_.back().tested.push_back(name);
    OpenMacro& macro = result_.open_macros[name];
    macro.is_tested_for_definition = true;
    return assumed_.contains(name) || !macro.fallback.empty();
  }

  bool holds(TokenSpan written) {
    Tokens plain;
    for (std::size_t at = 0; at < written.size(); ++at) {
      if (written[at] != "defined") {
        plain.push_back(written[at]);
        continue;
      }
      const bool has_brackets = token_at(written, at + 1) == "(";
      plain.emplace_back(is_defined(token_at(written, at + (has_brackets ? 2 : 1))) ? "1" : "0");
      at += has_brackets ? 3 : 1;
    }
    Tokens tokens;
    expand(plain, tokens, 0);
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (!is_identifier(tokens[at]) || is_built_in(tokens[at])) continue;
      OpenMacro& macro = result_.open_macros[tokens[at]];
      macro.is_tested_for_value = true;
      const auto number = integer_literal(token_at(tokens, at + 2));
      if (number && is_one_of(tokens[at + 1], "== !=")) macro.compared_with.insert(*number);
      const auto assumed = assumed_.find(tokens[at]);
      tokens[at] = assumed != assumed_.end() ? assumed->second : macro.fallback;
    }
    return Condition(tokens).choice() != 0;
  }

  void define(TokenSpan rest, bool has_parameters) {
    const std::string& name = rest[0];
    Macro macro;
    std::size_t start = 1;
    if (has_parameters) {
      macro.parameters.emplace();
      for (start = 2; start < rest.size() && rest[start++] != ")";) {
        const std::string& token = rest[start - 1];
        if (token != ",") macro.parameters->push_back(token == "..." ? "__VA_ARGS__" : token);
      }
    }
    macro.body.assign(rest.begin() + start, rest.end());
    if (!branches_.empty()) budget_.spend(branches_.back().tested.size());
    if (!has_parameters && !branches_.empty() &&
        std::ranges::count(branches_.back().tested, name) > 0) {
      Tokens value;
      expand(macro.body, value, 0);
      std::erase_if(value, [](const std::string& token) { return token == "(" || token == ")"; });
      const bool is_guard =
          has_word(name, "included guard") || name.ends_with("_H") || name.ends_with("_CL");
      if (value.size() == 1 && !is_guard && (integer_literal(value[0]) || basic_type(value[0]))) {
        result_.open_macros[name].fallback = value[0];
        return;
      }
    }
    result_.open_macros.erase(name);
    macros_[name] = std::move(macro);
  }

  Tokens substitute(const Macro& macro, std::vector<TokenSpan> arguments, int depth) {
    const Tokens no_parameters;
    const Tokens& names = macro.parameters ? *macro.parameters : no_parameters;
    if (!names.empty() && names.back() == "__VA_ARGS__" && arguments.size() > names.size()) {
      TokenSpan& last = arguments[names.size() - 1];
      last = {last.data(), arguments.back().data() + arguments.back().size()};
    }
    Tokens tokens;
    const TokenSpan body = macro.body;
    for (std::size_t at = 0; at < body.size(); ++at) {
      budget_.spend(1 + names.size());
      if (body[at] == "##") continue;
      const std::size_t index = std::ranges::find(names, body[at]) - names.begin();
      const bool is_argument = index < std::min(names.size(), arguments.size());
      TokenSpan piece = is_argument ? arguments[index] : body.subspan(at, 1);
      budget_.spend(4 * piece.size());
      const std::string& before = token_at(body, at - 1);
      if (before == "#" && !tokens.empty()) {
        tokens.back() = "\"\"";
      } else if (is_argument && before != "##" && token_at(body, at + 1) != "##") {
        expand(piece, tokens, depth + 1);
      } else {
        if (before == "##" && !tokens.empty() && !piece.empty() && tokens.back().size() < 255) {
          tokens.back() = pasted(tokens.back()) + pasted(piece[0]);
          piece = piece.subspan(1);
        }
        tokens.insert(tokens.end(), piece.begin(), piece.end());
      }
    }
    return tokens;
  }

  /// An open macro is pasted by its value, as the vector width is in `CAT(float, WIDTH)`.
  std::string pasted(const std::string& token) {
    const auto open = result_.open_macros.find(token);
    if (open != result_.open_macros.end()) open->second.is_tested_for_value = true;
    if (assumed_.contains(token)) return assumed_.at(token);
    const bool has_value = open != result_.open_macros.end() && !open->second.fallback.empty();
    return has_value ? open->second.fallback : token;
  }

  void expand(TokenSpan tokens, Tokens& out, int depth) {
    if (depth > kDeepestExpansion) {
      throw InputError("its macros nest deeper than the limit of {}", kDeepestExpansion);
    }
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      budget_.spend(4);
      const auto found = macros_.find(tokens[at]);
      if (found == macros_.end() || found->second.is_expanding ||
          (found->second.parameters && token_at(tokens, at + 1) != "(")) {
        out.push_back(tokens[at]);
        continue;
      }
      Macro& macro = found->second;
      std::vector<TokenSpan> arguments;
      if (macro.parameters) {
        const std::size_t close = closing_bracket(tokens, at + 1, budget_);
        arguments = split_tokens(tokens.subspan(at + 2, close - at - 2), ",", budget_);
        at = close;
      }
      const Tokens body = substitute(macro, arguments, depth);
      macro.is_expanding = true;
      expand(body, out, depth + 1);
      macro.is_expanding = false;
    }
  }

  const MacroValues& assumed_;
  Budget& budget_;
  std::map<std::string, Macro> macros_;
  std::vector<Branch> branches_;
  Tokens pending_;
  Preprocessed result_;
};

}  // namespace

bool is_built_in(std::string_view name) {
  for (const char* prefix :
       {"_", "cl_", "CL_", "CLK_", "FLT_", "DBL_", "HALF_", "FP_", "POCL_", "ATOMIC_",
        "memory_order", "memory_scope", "M_PI", "M_1_PI", "M_2_", "M_SQRT", "M_LN", "M_LOG"}) {
    if (name.starts_with(prefix)) return true;
  }
  return is_one_of(name,
                   "if else for while do switch case default break continue return goto sizeof "
                   "typedef struct union enum kernel true false asm vec_step NULL NAN INFINITY "
                   "MAXFLOAT HUGE_VAL HUGE_VALF M_E M_E_F M_E_H CHAR_BIT CHAR_MAX CHAR_MIN INT_MAX "
                   "INT_MIN LONG_MAX LONG_MIN SCHAR_MAX SCHAR_MIN SHRT_MAX SHRT_MIN UCHAR_MAX "
                   "USHRT_MAX UINT_MAX ULONG_MAX");
}

Preprocessed preprocess(const std::vector<SourceLine>& lines, const MacroValues& assumed,
                        Budget& budget) {
  return Preprocessor(assumed, budget).run(lines);
}

}  // namespace cltune::draft
