#include "tuner/expr/parser.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "tuner/expr/functions.hpp"
#include "tuner/expr/lexer.hpp"
#include "tuner/expr/limits.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::expr {
namespace {

/// How tightly operators bind, loosest first.
enum Level : int {
  level_choice,
  level_or,
  level_and,
  level_not,
  level_comparison,
  level_bit_or,
  level_bit_xor,
  level_bit_and,
  level_shift,
  level_sum,
  level_product,
  level_unary,
  level_power,
};

struct Spelling {
  std::string_view text;
  Operation operation;
  Level level;
};

constexpr auto kPrefixes = std::to_array<Spelling>({
    {"not", Operation::logical_not, level_not},
    {"!", Operation::logical_not, level_unary},
    {"-", Operation::negate, level_unary},
    {"+", Operation::unary_plus, level_unary},
    {"~", Operation::invert, level_unary},
});

constexpr auto kInfixes = std::to_array<Spelling>({
    {"?", Operation::conditional, level_choice}, {"if", Operation::conditional, level_choice},
    {"or", Operation::logical_or, level_or},     {"||", Operation::logical_or, level_or},
    {"and", Operation::logical_and, level_and},  {"&&", Operation::logical_and, level_and},
    {"==", Operation::equal, level_comparison},  {"!=", Operation::not_equal, level_comparison},
    {"<", Operation::less, level_comparison},    {"<=", Operation::less_equal, level_comparison},
    {">", Operation::greater, level_comparison}, {">=", Operation::greater_equal, level_comparison},
    {"in", Operation::in, level_comparison},     {"not", Operation::not_in, level_comparison},
    {"|", Operation::bit_or, level_bit_or},      {"^", Operation::bit_xor, level_bit_xor},
    {"&", Operation::bit_and, level_bit_and},    {"<<", Operation::shift_left, level_shift},
    {">>", Operation::shift_right, level_shift}, {"+", Operation::add, level_sum},
    {"-", Operation::subtract, level_sum},       {"*", Operation::multiply, level_product},
    {"/", Operation::divide, level_product},     {"//", Operation::floor_divide, level_product},
    {"%", Operation::modulo, level_product},     {"**", Operation::power, level_power},
});

/// A tree with its height, which is checked as it grows: even destroying a tree recurses.
struct Subtree {
  ExpressionNode node;
  std::size_t height = 1;
};

/// Precedence climbing. A name's `slot` holds its column until bind_names() has run.
class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(tokenise(text)) {}

  ExpressionNode parse() {
    Subtree tree = expression();
    if (peek().kind != Token::Kind::end) fail_expected("an operator");
    return std::move(tree.node);
  }

 private:
  [[nodiscard]] const Token& peek() const { return tokens_[next_]; }

  bool accept(std::string_view symbol) {
    const bool found = peek().text == symbol;
    if (found) ++next_;
    return found;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) fail_expected(fmt::format("\"{}\"", symbol));
  }

  [[nodiscard]] const Spelling* peek_among(std::span<const Spelling> spellings) const {
    const auto found = std::ranges::find(spellings, peek().text, &Spelling::text);
    return found == spellings.end() ? nullptr : &*found;
  }

  [[noreturn]] void fail_expected(std::string_view what) const {
    const std::string found =
        peek().kind == Token::Kind::end ? "the end" : fmt::format("\"{}\"", peek().text);
    fail_at_column(peek().column, fmt::format("expected {}, but found {}", what, found));
  }

  void check_height(std::size_t height) const {
    if (height <= kMaxTreeHeight) return;
    fail_at_column(
        peek().column,
        fmt::format("nested or chained deeper than the limit of {} levels", kMaxTreeHeight));
  }

  void attach(Subtree& parent, Subtree&& child) const {
    parent.height = std::max(parent.height, child.height + 1);
    check_height(parent.height);
    parent.node.operands.push_back(std::move(child.node));
  }

  template <typename... Children>
  Subtree combine(Operation operation, Children&&... children) const {
    Subtree tree{{.operation = operation}};
    (attach(tree, std::forward<Children>(children)), ...);
    return tree;
  }

  /// Takes operators that bind at least as tightly as `lowest`.
  Subtree expression(int lowest = level_choice) {
    check_height(++nesting_);
    Subtree left = prefixed(lowest);
    while (const Spelling* infix = peek_among(kInfixes)) {
      if (infix->level < lowest) break;
      if (infix->level == level_choice) {
        left = choice(std::move(left));
      } else if (infix->level == level_comparison) {
        left = comparisons(std::move(left));
      } else {
        ++next_;
        // ** groups to the right, and takes a sign there.
        left = combine(infix->operation, std::move(left),
                       expression(infix->level == level_power ? level_unary : infix->level + 1));
      }
    }
    --nesting_;
    return left;
  }

  Subtree choice(Subtree first) {
    const bool condition_first = tokens_[next_++].text == "?";
    Subtree second = expression(condition_first ? level_choice : level_or);
    expect(condition_first ? ":" : "else");
    if (!condition_first) std::swap(first, second);
    return combine(Operation::conditional, std::move(first), std::move(second), expression());
  }

  Subtree comparisons(Subtree first) {
    Subtree tree = combine(Operation::chain, std::move(first));
    std::vector<Operation> operations;
    while (const Spelling* infix = peek_among(kInfixes)) {
      if (infix->level != level_comparison) break;
      ++next_;
      if (infix->operation == Operation::not_in) expect("in");
      operations.push_back(infix->operation);
      attach(tree, expression(level_comparison + 1));
    }
    if (operations.size() == 1) {
      tree.node.operation = operations.front();
    } else {
      tree.node.comparisons = std::move(operations);
    }
    return tree;
  }

  Subtree prefixed(int lowest) {
    if (const Spelling* prefix = peek_among(kPrefixes);
        prefix != nullptr && prefix->level >= lowest) {
      ++next_;
      return combine(prefix->operation, expression(prefix->level));
    }
    Subtree tree = primary();
    while (accept("[")) {
      tree = combine(Operation::index, std::move(tree), expression());
      expect("]");
    }
    return tree;
  }

  Subtree primary() {
    if (accept("[")) return list();
    if (accept("(")) return parenthesised();
    const Token& token = peek();
    if (token.kind != Token::Kind::literal && token.kind != Token::Kind::name) {
      fail_expected("a value");
    }
    ++next_;
    if (token.kind == Token::Kind::literal) return {{.value = token.value}};
    if (accept("(")) return call(token);
    return {{.operation = Operation::slot, .slot = token.column, .value = std::string(token.text)}};
  }

  /// An expression, or one of Python's generators, which is taken as a list.
  Subtree expression_or_generator() {
    Subtree item = expression();
    if (peek().text != "for") return item;
    return combine(Operation::comprehension, clauses(std::move(item)));
  }

  /// A group, or one of Python's tuples, which is taken as a list.
  Subtree parenthesised() {
    Subtree tree = expression_or_generator();
    if (peek().text == ",") {
      tree = combine(Operation::list, std::move(tree));
      while (accept(",") && peek().text != ")") attach(tree, expression());
    }
    expect(")");
    return tree;
  }

  Subtree list() {
    Subtree tree = combine(Operation::list);
    while (!accept("]")) {
      Subtree item = expression();
      if (tree.node.operands.empty() && peek().text == "for") {
        tree = combine(Operation::comprehension, clauses(std::move(item)));
        expect("]");
        break;
      }
      attach(tree, std::move(item));
      if (peek().text != "]" && !accept(",")) fail_expected("a comma or \"]\"");
    }
    return tree;
  }

  Subtree clauses(Subtree item) {
    std::vector<Subtree> nest;
    while (peek().text == "for" || peek().text == "if") {
      Subtree& clause = nest.emplace_back();
      clause.node.operation = Operation::if_clause;
      if (tokens_[next_++].text == "for") {
        if (peek().kind != Token::Kind::name) fail_expected("a name");
        clause.node.operation = Operation::for_clause;
        clause.node.value = std::string(tokens_[next_++].text);
        expect("in");
      }
      attach(clause, expression(level_or));
    }
    for (; !nest.empty(); nest.pop_back()) {
      attach(nest.back(), std::move(item));
      item = std::move(nest.back());
    }
    return item;
  }

  Subtree call(const Token& name) {
    std::vector<Subtree> arguments;
    while (!accept(")")) {
      arguments.push_back(expression_or_generator());
      if (peek().text != ")" && !accept(",")) fail_expected("a comma or \")\"");
    }
    Subtree tree = combine(Operation::call);
    Builtin function{};
    try {
      function = find_builtin(name.text, arguments.size());
    } catch (const InputError& error) {
      fail_at_column(name.column, error.what());
    }
    const bool pairwise = function == Builtin::min || function == Builtin::max;
    for (Subtree& argument : arguments) {
      if (pairwise && tree.node.operands.size() == 2) {
        tree = combine(Operation::call, std::move(tree));
      }
      tree.node.function = function;
      attach(tree, std::move(argument));
    }
    return tree;
  }

  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  std::size_t nesting_ = 0;
};

/// A pass of its own, because a comprehension uses its variables before it declares them.
void bind_names(ExpressionNode& node, const std::vector<std::string>& names,
                std::vector<std::string>& locals) {
  if (node.operation == Operation::slot) {
    const std::string& name = node.value.as_string();
    if (const auto local = std::find(locals.rbegin(), locals.rend(), name);
        local != locals.rend()) {
      node.operation = Operation::local;
      node.slot = locals.rend() - local - 1;
    } else if (const auto found = std::ranges::find(names, name); found != names.end()) {
      node.slot = found - names.begin();
    } else {
      std::vector<std::string> known = locals;
      known.insert(known.end(), names.begin(), names.end());
      fail_at_column(node.slot, fmt::format("unknown name \"{}\"{}", name, suggest(name, known)));
    }
  } else if (node.operation == Operation::for_clause) {
    bind_names(node.operands[0], names, locals);
    node.slot = locals.size();
    locals.push_back(node.value.as_string());
    bind_names(node.operands[1], names, locals);
    locals.pop_back();
  } else {
    for (ExpressionNode& operand : node.operands) bind_names(operand, names, locals);
  }
}

}  // namespace

ExpressionNode parse_tree(std::string_view text, const std::vector<std::string>& names) {
  if (text.size() > kMaxTextBytes) {
    throw InputError("the expression is longer than the limit of {} bytes", kMaxTextBytes);
  }
  ExpressionNode root = Parser(text).parse();
  std::vector<std::string> locals;
  bind_names(root, names, locals);
  return root;
}

}  // namespace cltune::expr
