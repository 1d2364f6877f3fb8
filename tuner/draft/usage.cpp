#include "tuner/draft/usage.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tuner/support/text.hpp"

namespace cltune::draft {
namespace {

constexpr int kDeepestExpression = 48;
constexpr std::size_t kDeepestCall = 5;
constexpr std::size_t kMostRecords = 512;
constexpr std::size_t kMostTracedOperands = 30'000;

struct Traced {
  /// For a pointer, its offset in bytes.
  Polynomial number = Polynomial::unknown();
  std::vector<Polynomial> lanes;
  /// The kernel argument that it points into.
  std::optional<std::size_t> argument;
  double pointee_bytes = 1;
  /// For a local array, the sides that are not yet subscripted.
  std::vector<Polynomial> sides;
  /// Whether it is the element that the pointer points to.
  bool is_element = false;
  std::string variable;
};

class Tracer {
 public:
  Tracer(const Program& program, const Function& kernel, Budget& budget)
      : program_(program), kernel_(kernel), budget_(budget) {}

  Usage run(const std::vector<std::string>& names) {
    frame_.code = program_.globals;
    statements();
    globals_ = std::move(frame_.variables);
    for (const TokenSpan side : split_tokens(kernel_.required_group, ",", budget_)) {
      frame_ = {.code = side};
      if (!side.empty()) usage_.required_group.push_back(expression().number);
    }
    std::vector<Traced> arguments(names.size());
    for (std::size_t index = 0; index < names.size(); ++index) {
      const Type& type = kernel_.arguments[index].type;
      if (type.is_pointer || type.kind == Type::Kind::image) {
        arguments[index] = {.number = 0, .argument = index, .pointee_bytes = bytes_of(index)};
      } else if (type.is_integer() && type.numbers.lanes == 1) {
        arguments[index].number = Polynomial::named(names[index]);
      }
    }
    enter(kernel_, arguments);
    return std::move(usage_);
  }

 private:
  struct Frame {
    TokenSpan code;
    std::size_t at = 0;
    std::map<std::string, Traced> variables;
    std::size_t conditional_until = 0;
    Traced returned;
  };

  [[nodiscard]] const std::string& peek(std::size_t ahead = 0) const {
    return token_at(frame_.code, frame_.at + ahead);
  }
  bool take(std::string_view token) {
    if (peek() != token) return false;
    ++frame_.at;
    return true;
  }
  [[nodiscard]] double bytes_of(std::size_t argument) const {
    return static_cast<double>(kernel_.arguments[argument].type.bytes());
  }
  template <typename Record>
  static void keep(std::vector<Record>& records, Record record) {
    if (records.size() < kMostRecords) records.push_back(std::move(record));
  }

  Traced enter(const Function& function, const std::vector<Traced>& arguments) {
    Frame frame{.code = function.body};
    if (frame_.at < frame_.conditional_until) frame.conditional_until = function.body.size() + 1;
    for (std::size_t index = 0; index < std::min(arguments.size(), function.arguments.size());
         ++index) {
      frame.variables[function.arguments[index].name] = arguments[index];
    }
    std::swap(frame, frame_);
    ++calls_;
    statements();
    --calls_;
    std::swap(frame, frame_);
    return frame.returned;
  }

  void statements() {
    while (frame_.at < frame_.code.size() && operands_ < kMostTracedOperands) {
      budget_.spend(4);
      if (take("if")) {
        condition();
      } else if (take("for")) {
        loop();
      } else if (take("return")) {
        frame_.returned = expression();
      } else if (is_one_of(peek(), "{ } ; ) ] , : else do while switch case")) {
        ++frame_.at;
      } else {
        const std::size_t start = frame_.at;
        simple_statement();
        frame_.at = std::max(frame_.at, start + 1);
      }
    }
  }

  void simple_statement() {
    const auto type = program_.read_type(frame_.code, frame_.at);
    do {
      if (type) {
        declare(*type);
      } else {
        expression();
      }
    } while (take(","));
  }

  void declare(const Type& type) {
    while (take("*")) {
    }
    if (!is_identifier(peek())) return;
    const std::string& name = frame_.code[frame_.at++];
    Traced value;
    Polynomial bytes = static_cast<double>(type.bytes());
    while (take("[")) {
      const Polynomial side = expression().number;
      bytes = bytes * side;
      if (type.is_local && value.sides.size() < 4) value.sides.push_back(side);
      take("]");
    }
    if (!value.sides.empty()) keep(usage_.local_arrays, bytes);
    if (take("=")) value = expression();
    frame_.variables[name] = value;
  }

  void condition() {
    const std::size_t start = frame_.at;
    const std::size_t close = closing_bracket(frame_.code, start, budget_);
    plain_tests_ = 0;
    expression_in_brackets();
    frame_.at = close + 1;
    std::size_t tests = 1;
    for (std::size_t at = start; at < close; ++at)
      tests += is_one_of(frame_.code[at], "&& ||") ? 1 : 0;
    if (plain_tests_ == tests) return;
    std::size_t end = frame_.at;
    bool leaves = false;
    for (int depth = 0; end < frame_.code.size(); ++end) {
      budget_.spend();
      const std::string& token = frame_.code[end];
      leaves = leaves || token == "return" || token == "continue";
      depth += (token == "{" || token == "(" ? 1 : 0) - (token == "}" || token == ")" ? 1 : 0);
      if (depth <= 0 && (token == ";" || token == "}") && token_at(frame_.code, end + 1) != "else")
        break;
    }
    frame_.conditional_until =
        std::max(frame_.conditional_until, (leaves ? frame_.code.size() : end) + 1);
  }

  void expression_in_brackets() {
    take("(");
    expression();
  }

  Polynomial new_counter(const Polynomial& count) {
    if (count.varies() || usage_.counters.size() >= kMostRecords) return Polynomial::unknown();
    const std::string name = "#counter" + std::to_string(usage_.counters.size());
    usage_.counters[name] = count;
    return Polynomial::named(name);
  }

  void loop() {
    const std::size_t close = closing_bracket(frame_.code, frame_.at, budget_);
    take("(");
    simple_statement();
    take(";");
    if (frame_.variables.contains(peek()) && is_one_of(peek(1), "< <= !=")) {
      const std::string& name = peek();
      const double last = peek(1) == "<=" ? 1 : 0;
      frame_.at += 2;
      const Polynomial limit = binary(precedence_of("<<")).number + last;
      Polynomial stride = 1;
      if (take(";") && take(name) && take("+=")) stride = expression().number;
      Polynomial& value = frame_.variables[name].number;
      const Polynomial first = value;
      if (!limit.varies() &&
          first.has([](const std::string& id) { return id.starts_with("#group"); })) {
        keep(usage_.bounds, {first, limit});
      } else if (!first.varies() || !(limit - first).varies()) {
        if (!stride.is_constant()) keep(usage_.divisions, {limit - first, stride});
        value = first + new_counter((limit - first) / stride) * stride;
      } else if (!limit.varies()) {
        if (stride != 1) keep(usage_.local_subscripts, {first, stride});
        value = new_counter(limit);
      }
      // A loop that ends at a value which varies, as in `i < min(start + CHUNK, n)`.
      if (value.has("#?") && !first.has("#?")) value = value + first;
    } else {
      expression();
    }
    frame_.at = close + 1;
  }

  Traced expression() {
    if (depth_ > kDeepestExpression) return {};
    ++depth_;
    Traced value = binary(1);
    if (take("?")) {
      const Traced yes = expression();
      take(":");
      const Traced no = expression();
      value = yes.number.is_constant() && !yes.argument ? no : yes;
    } else if (is_one_of(peek(), "= += -= *= /= %= &= |= ^= <<= >>=")) {
      const std::string sign = peek().substr(0, peek().size() - 1);
      ++frame_.at;
      const std::string name = value.variable;
      const Traced right = expression();
      value = sign.empty() ? right : combine(sign, value, right);
      if (!name.empty()) frame_.variables[name] = value;
    }
    --depth_;
    return value;
  }

  Traced binary(int least) {
    Traced left = operand();
    while (precedence_of(peek()) >= least) {
      const std::string& sign = frame_.code[frame_.at++];
      left = combine(sign, left, binary(precedence_of(sign) + 1));
    }
    return left;
  }

  void compare(const Polynomial& index, const Polynomial& limit, bool is_exact) {
    if (!index.varies() || limit.varies() || index.has("#?")) return;
    keep(usage_.bounds, {index, limit});
    if (is_exact && limit.terms().size() == 1 && !limit.is_constant() && index.constant() == 0)
      ++plain_tests_;
  }

  Traced combine(const std::string& sign, const Traced& left, const Traced& right) {
    const Polynomial& a = left.number;
    const Polynomial& b = right.number;
    budget_.spend((a.terms().size() + 1) * (b.terms().size() + 1) * 4);
    if (sign == "+" && right.argument && !left.argument) return combine(sign, right, left);
    if (left.argument && (sign == "+" || sign == "-")) {
      return {.number = a + b * (sign == "+" ? left.pointee_bytes : -left.pointee_bytes),
              .argument = left.argument,
              .pointee_bytes = left.pointee_bytes};
    }
    if (sign == "+") return {a + b};
    if (sign == "-") return {a - b};
    if (sign == "*") return {a * b};
    for (std::size_t side = 0; side < 3 && sign == "%"; ++side) {
      // Work-groups that are only renumbered.
      const Polynomial groups =
          Polynomial::named(kGlobalSize[side]) / Polynomial::named(kLocalSize[side]);
      if (b == groups) return {Polynomial::named(kGroupId[side])};
    }
    if (sign == "%") return {new_counter(b)};
    if (sign == "&" && b.is_constant() && b.constant() > 0) return {new_counter(b + 1)};
    if (sign == "/" && !b.varies()) {
      if (a.is_constant() && b.constant() != 0 && b.is_constant())
        return {std::trunc(a.constant() / b.constant())};
      if (!a.varies()) keep(usage_.divisions, {a, b});
      return {a / b};
    }
    if ((sign == "<<" || sign == ">>") && b.is_constant() && b.constant() >= 0 &&
        b.constant() < 32) {
      return combine(sign == "<<" ? "*" : "/", left, {std::exp2(b.constant())});
    }
    if (is_one_of(sign, "< <= > >=")) {
      compare(a, b, sign == "<" || sign == ">=");
      compare(b, a, sign == ">" || sign == "<=");
    }
    return {};
  }

  void record(const Traced& pointer, bool reads, bool writes, double count = 1) {
    if (!pointer.argument) return;
    const double bytes = bytes_of(*pointer.argument);
    keep(usage_.accesses,
         {*pointer.argument, pointer.number / bytes, count * pointer.pointee_bytes / bytes, reads,
          writes, frame_.at < frame_.conditional_until});
  }

  /// The next token tells whether an element is read or written.
  Traced operand() {
    Traced value = prefixed();
    if (!value.is_element) return value;
    record(value, peek() != "=", is_one_of(peek(), "= += -= *= /= %= &= |= ^= <<= >>="));
    return {};
  }

  Traced prefixed() {
    budget_.spend(16);
    if (depth_ > kDeepestExpression || ++operands_ > kMostTracedOperands) return {};
    ++depth_;
    Traced value;
    std::size_t after_type = frame_.at + 1;
    const auto cast = peek() == "(" ? program_.read_type(frame_.code, after_type) : std::nullopt;
    if (cast && token_at(frame_.code, after_type) == ")") {
      frame_.at = after_type + 1;
      value = converted(*cast);
    } else if (take("&") || take("*")) {
      const bool is_address = frame_.code[frame_.at - 1] == "&";
      value = prefixed();
      value.is_element = !is_address;
      value.variable.clear();
    } else if (take("-")) {
      value.number = operand().number * -1;
    } else if (take("++") || take("--")) {
      value = prefixed();
      if (value.is_element) record(value, true, true);
    } else if (take("!") || take("~") || take("+")) {
      operand();
    } else {
      value = suffixed(primary());
    }
    --depth_;
    return value;
  }

  Traced converted(const Type& type) {
    Traced value = operand();
    value.variable.clear();
    if (type.is_pointer && value.argument) {
      value.pointee_bytes = static_cast<double>(type.bytes());
      if (type.kind == Type::Kind::numbers) usage_.seen_as.emplace(*value.argument, type.numbers);
    }
    return value;
  }

  Traced suffixed(Traced value) {
    for (;;) {
      budget_.spend();
      if (take("[")) {
        const Traced index = expression();
        take("]");
        if (!value.sides.empty()) {
          keep(usage_.local_subscripts, {index.number, value.sides.front()});
          value.sides.erase(value.sides.begin());
          value.variable.clear();
        } else if (!value.is_element) {
          value = combine("+", value, index);
          value.is_element = true;
        }
      } else if (take(".") || take("->")) {
        const bool is_arrow = frame_.code[frame_.at - 1] == "->";
        const std::size_t lane = std::string_view("xyzw").find(peek());
        ++frame_.at;
        if (is_arrow) value.is_element = true;
        if (!value.is_element)
          value = lane < value.lanes.size() ? Traced{value.lanes[lane]} : Traced{};
      } else if (take("++") || take("--")) {
        if (value.is_element) record(value, true, true);
      } else {
        return value;
      }
    }
  }

  std::vector<Traced> list_in_brackets() {
    const std::size_t close = closing_bracket(frame_.code, frame_.at++, budget_);
    std::vector<Traced> items;
    do {
      items.push_back(expression());
    } while (frame_.at < close && take(","));
    frame_.at = close + 1;
    return items;
  }

  Traced primary() {
    const std::string& token = peek();
    if (token == "(" || token == "{") {
      const std::vector<Traced> items = list_in_brackets();
      if (items.size() == 1) return items[0];
      Traced vector;
      for (const Traced& item : items) {
        if (vector.lanes.size() < 4) vector.lanes.push_back(item.number);
      }
      return vector;
    }
    if (is_one_of(token, "; , ) ] } :")) return {};
    ++frame_.at;
    if (const auto number = integer_literal(token)) return {static_cast<double>(*number)};
    if (!is_identifier(token)) return {};
    if (peek() == "(") {
      std::size_t at = frame_.at + 1;
      const auto type = program_.read_type(frame_.code, at);
      const std::vector<Traced> arguments = list_in_brackets();
      if (token == "sizeof" && type) return {static_cast<double>(type->bytes())};
      return call(token, arguments);
    }
    Traced value;
    if (frame_.variables.contains(token)) {
      value = frame_.variables.at(token);
    } else if (globals_.contains(token)) {
      value = globals_.at(token);
    } else if (program_.unknown_values.contains(token)) {
      value.number = Polynomial::named(token);
    }
    value.variable = token;
    return value;
  }

  Traced launch_query(const std::string& name, const Polynomial& which) {
    if (!which.is_constant() || which.constant() < 0 || which.constant() > 2) return {};
    const auto dimension = static_cast<std::size_t>(which.constant());
    if (name.ends_with("_id")) usage_.dimensions = std::max(usage_.dimensions, dimension + 1);
    const Polynomial group = Polynomial::named(kGroupId[dimension]);
    const Polynomial item = Polynomial::named(kLocalId[dimension]);
    const Polynomial size = Polynomial::named(kLocalSize[dimension]);
    if (name == "get_global_id") return {group * size + item};
    if (name == "get_group_id") return {group};
    if (name == "get_local_id") return {item};
    if (name == "get_local_size") return {size};
    const Polynomial all = Polynomial::named(kGlobalSize[dimension]);
    return {name == "get_global_size" ? all : all / size};
  }

  Traced call(const std::string& name, const std::vector<Traced>& arguments) {
    const Traced& first = arguments.front();
    const Traced& last = arguments.back();
    if (const Function* function = program_.find(name);
        function != nullptr && calls_ < kDeepestCall) {
      return enter(*function, arguments);
    }
    if (is_one_of(name,
                  "get_global_id get_group_id get_local_id get_local_size get_global_size "
                  "get_num_groups")) {
      return launch_query(name, first.number);
    }
    if (name == "mul24") return combine("*", first, last);
    if (name == "mad24" && arguments.size() == 3)
      return combine("+", combine("*", first, arguments[1]), last);
    if (is_one_of(name, "min max clamp abs") || program_.unknown_functions.contains(name) ||
        name.starts_with("convert_")) {
      const bool is_first = first.number.varies();
      if (name == "min" || name == "clamp") {
        compare((is_first ? first : last).number, (is_first ? last : first).number, false);
      }
      return {(is_first ? first : last).number};
    }
    if (name.starts_with("vload") || name.starts_with("vstore")) {
      if (arguments.size() < 2) return {};
      const std::size_t digits = std::min(name.find_first_of("123456789"), name.size());
      const auto lanes =
          static_cast<double>(parse_integer(split(name.substr(digits), '_')[0]).value_or(1));
      const Traced offset{arguments[arguments.size() - 2].number * lanes};
      record(combine("+", last, offset), name[1] == 'l', name[1] == 's', std::min(lanes, 16.0));
    } else if (name.starts_with("read_image") || name.starts_with("write_image")) {
      record(first, name[0] == 'r', name[0] == 'w');
      const char* channel = name.ends_with("ui") ? "uint" : name.ends_with('i') ? "int" : "float";
      if (first.argument) usage_.seen_as.emplace(*first.argument, basic_type(channel)->numbers);
    } else if (name.starts_with("atom")) {
      record(first, true, true);
    } else if (!name.starts_with("get_image") && name != "prefetch") {
      for (Traced argument : arguments) {
        argument.number = argument.number + Polynomial::unknown();
        record(argument, true, true);
      }
    }
    return {};
  }

  const Program& program_;
  const Function& kernel_;
  Budget& budget_;
  Usage usage_;
  Frame frame_;
  std::map<std::string, Traced> globals_;
  int depth_ = 0;
  std::size_t calls_ = 0;
  std::size_t operands_ = 0;
  /// The tests of the current `if` that only keep a work-item within the problem.
  std::size_t plain_tests_ = 0;
};

}  // namespace

Usage trace_usage(const Program& program, const Function& kernel,
                  const std::vector<std::string>& names, Budget& budget) {
  return Tracer(program, kernel, budget).run(names);
}

}  // namespace cltune::draft
