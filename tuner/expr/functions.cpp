#include "tuner/expr/functions.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "tuner/expr/arithmetic.hpp"
#include "tuner/expr/limits.hpp"
#include "tuner/expr/operators.hpp"
#include "tuner/support/element.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::expr {
namespace {

struct Signature {
  std::string_view name;
  Builtin function;
  std::size_t fewest = 1;
  std::size_t most = 1;
};

constexpr std::size_t kAnyCount = std::numeric_limits<std::size_t>::max();

constexpr auto kSignatures = std::to_array<Signature>({
    {"min", Builtin::min, 1, kAnyCount},
    {"max", Builtin::max, 1, kAnyCount},
    {"abs", Builtin::abs},
    {"floor", Builtin::floor},
    {"ceil", Builtin::ceil},
    {"round", Builtin::round},
    {"int", Builtin::to_int},
    {"float", Builtin::to_float},
    {"sqrt", Builtin::sqrt},
    {"log2", Builtin::log2},
    {"len", Builtin::len},
    {"sum", Builtin::sum},
    {"list", Builtin::list},
    {"range", Builtin::range, 1, 3},
    {"ceil_div", Builtin::ceil_div, 2, 2},
    {"round_up", Builtin::round_up, 2, 2},
    {"powers_of_two", Builtin::powers_of_two, 2, 2},
    {"is_power_of_two", Builtin::is_power_of_two},
    {"sizeof", Builtin::size_of},
    {"pow", Builtin::pow, 2, 2},
    {"any", Builtin::any},
    {"all", Builtin::all},
});

Operand extreme(Operation beats, std::span<const Operand> arguments, Workspace& workspace) {
  if (arguments.size() == 2) {
    return arguments[compare(beats, arguments[1], arguments[0], workspace) ? 1 : 0];
  }
  const std::vector<Value>& items = arguments[0].as_list();
  if (items.empty()) throw InputError("an empty list has no minimum or maximum");
  workspace.spend(items.size());
  Operand best(items.front());
  for (const Value& item : items) {
    if (compare(beats, Operand(item), best, workspace)) best = Operand(item);
  }
  return best;
}

Operand made_whole(Builtin function, Operand number) {
  if (number.is_integer()) return Operand(number.as_integer());
  const double real = number.as_real();
  const double whole = function == Builtin::floor   ? std::floor(real)
                       : function == Builtin::ceil  ? std::ceil(real)
                       : function == Builtin::round ? std::nearbyint(real)
                                                    : std::trunc(real);
  return Operand(Operand(checked_real(whole)).as_integer());
}

template <typename Parse>
auto number_spelled_by(Operand text, Parse parse, Workspace& workspace) {
  workspace.spend_on(text);
  const auto number = parse(trim(text.as_string()));
  if (!number) throw InputError("cannot convert {} to that kind of number", text.describe());
  return *number;
}

Operand sum_of(const std::vector<Value>& items, Workspace& workspace) {
  workspace.spend(items.size());
  Operand total;
  for (const Value& item : items) {
    total = apply_binary(Operation::add, total, Operand(item), workspace);
  }
  return total;
}

std::vector<Value> range_items(std::span<const Operand> arguments) {
  const std::int64_t start = arguments.size() == 1 ? 0 : arguments[0].as_integer();
  const std::int64_t stop = arguments[arguments.size() == 1 ? 0 : 1].as_integer();
  const std::int64_t step = arguments.size() == 3 ? arguments[2].as_integer() : 1;
  if (step == 0) throw InputError("the step of range must not be 0");
  std::vector<Value> items;
  for (std::int64_t item = start; step > 0 ? item < stop : item > stop;) {
    items.emplace_back(item);
    if (items.size() > kMaxListItems || __builtin_add_overflow(item, step, &item)) break;
  }
  return items;
}

std::vector<Value> powers_between(std::int64_t low, std::int64_t high) {
  std::vector<Value> items;
  for (int exponent = 0; exponent < 63; ++exponent) {
    const std::int64_t power = std::int64_t{1} << exponent;
    if (low <= power && power <= high) items.emplace_back(power);
  }
  return items;
}

std::int64_t element_bytes(const std::string& name) {
  if (const auto type = parse_element_type(name)) return static_cast<std::int64_t>(size_of(*type));
  throw InputError("unknown element type \"{}\"{}", name, suggest(name, element_type_names()));
}

}  // namespace

Builtin find_builtin(std::string_view name, std::size_t argument_count) {
  constexpr std::string_view kPythonModule = "math.";
  if (name.starts_with(kPythonModule)) name.remove_prefix(kPythonModule.size());
  const auto found = std::ranges::find(kSignatures, name, &Signature::name);
  if (found == kSignatures.end()) {
    std::vector<std::string> names;
    names.reserve(kSignatures.size());
    for (const Signature& signature : kSignatures) names.emplace_back(signature.name);
    throw InputError("unknown function \"{}\"{}", name, suggest(name, names));
  }
  if (argument_count >= found->fewest && argument_count <= found->most) return found->function;
  const bool too_few = argument_count < found->fewest;
  const char* bound = too_few ? "at least " : "at most ";
  throw InputError("{} takes {}{}, not {}", name, found->fewest == found->most ? "" : bound,
                   count_of(too_few ? found->fewest : found->most, "argument"), argument_count);
}

Operand call_builtin(Builtin function, std::span<const Operand> arguments, Workspace& workspace) {
  const Operand first = arguments[0];
  const bool is_string = first.is(Value::Kind::string);
  switch (function) {
    case Builtin::min:
      return extreme(Operation::less, arguments, workspace);
    case Builtin::max:
      return extreme(Operation::greater, arguments, workspace);
    case Builtin::abs:
      return apply_unary(std::signbit(first.as_real()) ? Operation::negate : Operation::unary_plus,
                         first);
    case Builtin::floor:
    case Builtin::ceil:
    case Builtin::round:
      return made_whole(function, first);
    case Builtin::to_int:
      return is_string ? Operand(number_spelled_by(first, parse_integer, workspace))
                       : made_whole(function, first);
    case Builtin::to_float:
      return Operand(checked_real(is_string ? number_spelled_by(first, parse_real, workspace)
                                            : first.as_real()));
    case Builtin::sqrt:
      return Operand(checked_real(std::sqrt(first.as_real())));
    case Builtin::log2:
      return Operand(checked_real(std::log2(first.as_real())));
    case Builtin::len:
      return Operand(
          std::int64_t{is_string ? std::ssize(first.as_string()) : std::ssize(first.as_list())});
    case Builtin::sum:
      return sum_of(first.as_list(), workspace);
    case Builtin::list:
      return workspace.keep(first.as_list());
    case Builtin::range:
      return workspace.keep(range_items(arguments));
    case Builtin::ceil_div:
      return Operand(ceiling_division(first.as_integer(), arguments[1].as_integer()));
    case Builtin::round_up: {
      const std::int64_t multiple = arguments[1].as_integer();
      if (multiple <= 0) throw InputError("round_up needs a positive multiple, not {}", multiple);
      return Operand(checked_multiply(ceiling_division(first.as_integer(), multiple), multiple));
    }
    case Builtin::powers_of_two:
      return workspace.keep(powers_between(first.as_integer(), arguments[1].as_integer()));
    case Builtin::is_power_of_two:
      return Operand(first.as_integer() > 0 &&
                     std::has_single_bit(static_cast<std::uint64_t>(first.as_integer())));
    case Builtin::pow:
      return apply_binary(Operation::power, first, arguments[1], workspace);
    case Builtin::any:
      workspace.spend(first.as_list().size());
      return Operand(std::ranges::any_of(first.as_list(), &Value::as_bool));
    case Builtin::all:
      workspace.spend(first.as_list().size());
      return Operand(std::ranges::all_of(first.as_list(), &Value::as_bool));
    case Builtin::size_of:
      break;
  }
  return Operand(element_bytes(first.as_string()));
}

}  // namespace cltune::expr
