#include "tuner/draft/program.hpp"

#include <algorithm>
#include <utility>

#include "tuner/support/text.hpp"

namespace cltune::draft {
namespace {

constexpr std::size_t kMostFields = 64;

bool is_attribute(const std::string& token) {
  return is_one_of(token, "__attribute__ __attribute");
}

class Scanner {
 public:
  Scanner(Program& program, Budget& budget) : program_(program), budget_(budget) {}

  void run() {
    for (const auto& [name, macro] : program_.open_macros) {
      if (const auto type = basic_type(macro.fallback)) add_macro_type(name, *type);
    }
    drop_attributes();
    find_unknown_names();
    const TokenSpan code = program_.tokens;
    std::size_t start = 0;
    for (std::size_t at = 0; at < code.size(); ++at) {
      if (code[at] == "{") {
        const std::size_t open = at;
        at = closing_bracket(code, open, budget_);
        if (open == start || code[open - 1] != ")") continue;
        add_function(start, open, at);
        start = at + 1;
      } else if (code[at] == ";") {
        add_global(code.subspan(start, at - start));
        start = at + 1;
      }
    }
  }

 private:
  void add_macro_type(const std::string& name, Type type) {
    type.macro = name;
    program_.types[name] = type;
  }

  void drop_attributes() {
    const Tokens code = std::move(program_.tokens);
    program_.tokens.clear();
    for (std::size_t at = 0; at < code.size(); ++at) {
      if (!is_attribute(code[at])) {
        program_.tokens.push_back(code[at]);
        continue;
      }
      for (const std::size_t end = closing_bracket(code, at + 1, budget_); at < end; ++at) {
        if (code[at] != "reqd_work_group_size" || token_at(code, at + 1) != "(") continue;
        groups_[program_.tokens.size()].assign(
            code.begin() + at + 2, code.begin() + closing_bracket(code, at + 1, budget_));
      }
    }
  }

  /// Whether a name that nothing has declared stands where only a type can.
  [[nodiscard]] bool stands_as_type(std::size_t at) const {
    const TokenSpan code = program_.tokens;
    const std::string& before = token_at(code, at - 1);
    const std::string& next = token_at(code, at + 1);
    const std::string& after = token_at(code, at + 2);
    if (is_identifier(next)) return true;
    if (next == "*")
      return is_qualifier(before) || is_one_of(before, "; { } typedef") || after == ")";
    if (before != "(" || next != ")") return false;
    const std::string& caller = token_at(code, at - 2);
    if (caller == "sizeof") return true;
    return (!is_identifier(caller) || caller == "return") &&
           (after == "(" || is_identifier(after) || integer_literal(after));
  }

  void find_unknown_names() {
    const TokenSpan code = program_.tokens;
    struct Level {
      bool declares = false;
      bool names_types = false;
    };
    std::vector<Level> levels(1);
    std::set<std::string> declared;
    std::set<std::string> type_names;
    bool expects_name = false;
    for (std::size_t at = 0; at < code.size(); ++at) {
      budget_.spend(4);
      const std::string& token = code[at];
      const std::string& before = token_at(code, at - 1);
      if (is_qualifier(token) || token == "*") continue;
      const bool is_name = std::exchange(expects_name, false);
      const bool is_label = token_at(code, at + 1) == ":" && is_one_of(before, "; { }");
      const bool is_word = is_identifier(token) && !is_one_of(before, ". -> goto") && !is_label;
      if (is_one_of(token, "( [ {")) {
        const bool is_enum = token == "{" && (before == "enum" || token_at(code, at - 2) == "enum");
        if (token == "{" && before == ")") levels.back() = {};
        levels.push_back({.declares = is_enum});
        expects_name = is_enum || (is_name && token_at(code, at + 1) == "*");
      } else if (is_one_of(token, ") ] }")) {
        if (levels.size() > 1) levels.pop_back();
        expects_name = token == "}" && levels.back().declares;
      } else if (token == ";") {
        levels.back() = {};
      } else if (token == ",") {
        expects_name = levels.back().declares;
      } else if (token == "typedef") {
        levels.back().names_types = true;
      } else if (is_word &&
                 (basic_type(token) || type_names.contains(token) ||
                  program_.types.contains(token) || is_one_of(token, "struct union enum") ||
                  is_one_of(before, "struct union enum"))) {
        expects_name = levels.back().declares = true;
      } else if (!is_word || is_built_in(token)) {
        continue;
      } else if (!declared.contains(token) && stands_as_type(at)) {
        const std::size_t digits = token.find_last_not_of("0123456789") + 1;
        add_macro_type(token,
                       basic_type("float" + token.substr(digits)).value_or(*basic_type("float")));
        program_.unknown_types.insert(token);
        expects_name = levels.back().declares = true;
      } else if (is_name) {
        (levels.back().names_types ? type_names : declared).insert(token);
      } else if (token_at(code, at + 1) != "(") {
        program_.unknown_values.insert(token);
      } else if (to_lower(token) != token) {
        // No built-in function has a capital.
        program_.unknown_functions.insert(token);
      }
    }
    std::erase_if(program_.unknown_functions,
                  [&](const std::string& name) { return declared.contains(name); });
    for (const auto& [at, group] : groups_) {
      for (const std::string& token : group) {
        if (is_identifier(token) && !is_built_in(token)) program_.unknown_values.insert(token);
      }
    }
    std::erase_if(program_.unknown_values, [&](const std::string& name) {
      return declared.contains(name) || program_.types.contains(name);
    });
  }

  Type read_structure(TokenSpan members) {
    Type structure{.kind = Type::Kind::structure};
    for (const TokenSpan member : split_tokens(members, ";", budget_)) {
      std::size_t at = 0;
      const auto type = program_.read_type(member, at);
      if (!type) continue;
      const std::vector<Numbers> inner =
          type->fields.empty() ? std::vector{type->numbers} : type->fields;
      for (const TokenSpan name : split_tokens(member.subspan(at), ",", budget_)) {
        std::int64_t count = 1;
        for (const std::string& token : name) {
          count = std::min<std::int64_t>(count * integer_literal(token).value_or(1), kMostFields);
        }
        for (; count > 0 && structure.fields.size() < kMostFields; --count) {
          structure.fields.insert(structure.fields.end(), inner.begin(), inner.end());
        }
      }
    }
    budget_.spend(structure.fields.size());
    return structure.fields.empty() || structure.fields.size() >= kMostFields ? Type{} : structure;
  }

  void add_global(TokenSpan statement) {
    program_.globals.insert(program_.globals.end(), statement.begin(), statement.end());
    program_.globals.emplace_back(";");
    const bool is_typedef = token_at(statement, 0) == "typedef";
    std::size_t at = is_typedef ? 1 : 0;
    const std::size_t open = std::ranges::find(statement, "{") - statement.begin();
    std::optional<Type> type;
    if (open < statement.size() && is_one_of(statement[at], "struct union enum")) {
      const std::size_t close = closing_bracket(statement, open, budget_);
      type = statement[at] == "enum"
                 ? basic_type("int")
                 : read_structure(statement.subspan(open + 1, close - open - 1));
      if (open == at + 2) program_.types["struct " + statement[at + 1]] = *type;
      at = close + 1;
    } else {
      type = program_.read_type(statement, at);
    }
    if (!type || !is_identifier(token_at(statement, at))) return;
    program_.declarations[statement[at]].assign(statement.begin(), statement.end());
    if (is_typedef) program_.types[statement[at]] = *type;
  }

  void add_function(std::size_t start, std::size_t open, std::size_t close) {
    const TokenSpan code = program_.tokens;
    const TokenSpan head = code.subspan(start, open - start);
    std::size_t bracket = head.size();
    for (int depth = 0; bracket > 0;) {
      --bracket;
      depth += (head[bracket] == ")" ? 1 : 0) - (head[bracket] == "(" ? 1 : 0);
      if (depth == 0) break;
    }
    if (!is_identifier(token_at(head, bracket - 1))) return;
    Function function{.name = head[bracket - 1]};
    function.is_kernel = std::ranges::any_of(head.first(bracket), [](const std::string& word) {
      return is_one_of(word, "kernel __kernel");
    });
    const auto group = groups_.lower_bound(start);
    if (group != groups_.end() && group->first <= open) function.required_group = group->second;
    for (const TokenSpan written :
         split_tokens(head.subspan(bracket + 1, head.size() - bracket - 2), ",", budget_)) {
      if (written.empty() || (written.size() == 1 && written[0] == "void")) continue;
      std::size_t at = 0;
      Argument argument{.type = program_.read_type(written, at).value_or(Type{})};
      argument.name = is_identifier(token_at(written, at)) ? written[at] : "unnamed";
      if (token_at(written, at + 1) == "[") argument.type.is_pointer = true;
      function.arguments.push_back(std::move(argument));
    }
    function.body.assign(code.begin() + open + 1, code.begin() + close);
    program_.function_indices.emplace(function.name, program_.functions.size());
    program_.functions.push_back(std::move(function));
  }

  Program& program_;
  Budget& budget_;
  /// Each `reqd_work_group_size`, by where it stood.
  std::map<std::size_t, Tokens> groups_;
};

}  // namespace

const Function* Program::find(const std::string& name) const {
  const auto found = function_indices.find(name);
  return found == function_indices.end() ? nullptr : &functions[found->second];
}

std::optional<Type> Program::read_type(TokenSpan code, std::size_t& at) const {
  constexpr std::size_t kMostWords = 16;
  std::optional<Type> type;
  Type marks;
  bool is_unsigned = false;
  std::size_t end = at;
  for (; end < std::min(code.size(), at + kMostWords); ++end) {
    const std::string& word = code[end];
    if (is_qualifier(word)) {
      // After the star, const is said of the pointer.
      if (!marks.is_pointer && is_one_of(word, "const constant __constant read_only __read_only")) {
        marks.is_const = true;
      }
      if (is_one_of(word, "local __local")) marks.is_local = true;
    } else if (type && word == "*") {
      marks.is_pointer = true;
    } else if (const auto basic = basic_type(word)) {
      is_unsigned = is_unsigned || word == "unsigned";
      if (!type || !is_one_of(word, "int unsigned signed")) type = basic;
    } else if (!type && is_one_of(word, "struct union enum") && end + 1 < code.size()) {
      const auto tagged = types.find("struct " + code[++end]);
      type = tagged == types.end() ? Type{} : tagged->second;
    } else if (!type && types.contains(word)) {
      type = types.at(word);
    } else {
      break;
    }
  }
  if (!type) return type;
  if (is_unsigned) type->numbers = basic_type("u" + type->numbers.name()).value_or(*type).numbers;
  type->is_pointer = type->is_pointer || marks.is_pointer;
  type->is_const = type->is_const || marks.is_const;
  type->is_local = type->is_local || marks.is_local;
  at = end;
  return type;
}

Tokens Program::reached_from(const Function& function, Budget& budget) const {
  Tokens code = function.required_group;
  code.insert(code.end(), function.body.begin(), function.body.end());
  std::set<std::string> seen{function.name};
  for (std::size_t at = 0; at < code.size(); ++at) {
    budget.spend();
    const Function* called = find(code[at]);
    const auto declared = declarations.find(code[at]);
    if ((called == nullptr && declared == declarations.end()) || !seen.insert(code[at]).second)
      continue;
    const Tokens& more = called != nullptr ? called->body : declared->second;
    code.insert(code.end(), more.begin(), more.end());
  }
  return code;
}

Program scan_program(const std::vector<SourceLine>& lines, const MacroValues& assumed,
                     Budget& budget) {
  Program program{preprocess(lines, assumed, budget)};
  Scanner(program, budget).run();
  return program;
}

}  // namespace cltune::draft
