#include "tuner/space/macros.hpp"

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

std::string macro_text(const Variable& variable, const Value& value) {
  if (value.kind() == Value::Kind::boolean) return value.as_bool() ? "1" : "0";
  if (value.kind() == Value::Kind::list) {
    std::vector<std::string> items;
    for (const Value& item : value.as_list()) items.push_back(macro_text(variable, item));
    return join(items);
  }
  std::string text = value.to_string();
  if (value.kind() == Value::Kind::real && text.find_first_of(".e") == std::string::npos) {
    text += ".0";
  }
  if (text.find_first_of("\n\r") != std::string::npos || text.ends_with('\\')) {
    throw InputError("the value of {} would not stay on the line of its #define", variable.name);
  }
  return text;
}

}  // namespace

std::string macros_of(const Problem& problem, const Slots& slots, bool with_config) {
  std::string macros;
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    const Variable& variable = problem.variables[slot];
    if (variable.macro.empty() || (variable.last_parameter && !with_config)) continue;
    const std::string text = macro_text(variable, slots[slot]);
    macros += fmt::format("#define {} {}\n", variable.macro, text);
    if (slots[slot].kind() == Value::Kind::string && is_identifier(text)) {
      macros += fmt::format("#define {}_IS_{} 1\n", variable.macro, to_upper(text));
    }
  }
  return macros;
}

}  // namespace cltune
