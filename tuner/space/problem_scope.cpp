#include "tuner/space/problem_scope.hpp"

#include <algorithm>

#include "tuner/space/target.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {

ProblemScope::ProblemScope(Problem& problem) : problem_(problem) {
  for (const NamedValue& fact : Target().facts()) {
    problem_.variables.push_back({.name = fact.name, .depends_on_device = true});
    names_.push_back(fact.name);
  }
}

void ProblemScope::declare(Variable variable, const JsonNode& declaration) {
  if (!is_identifier(variable.name)) {
    declaration.fail(fmt::format(
        "\"{}\" is no name: use letters, digits and _, and start with a letter", variable.name));
  }
  if (variable.name == "step") declaration.fail("\"step\" is reserved for repeated launches");
  for (const Variable& other : problem_.variables) {
    if (other.name == variable.name || (!other.macro.empty() && other.macro == variable.macro)) {
      declaration.fail(fmt::format("\"{}\" is already declared", other.name));
    }
  }
  names_.push_back(variable.name);
  problem_.variables.push_back(std::move(variable));
}

void ProblemScope::open_launches() {
  problem_.variables.push_back(
      {.name = "step", .kind = Variable::Kind::step, .known_at_run_time = true});
  names_.emplace_back("step");
}

void ProblemScope::close_launches() {
  names_.pop_back();
}

Expression ProblemScope::parse(const std::string& text, const JsonNode& node,
                               Parameters parameters) const {
  Expression result = Expression::parse(text, names_, node.where());
  if (parameters == Parameters::refused) refuse_parameter(result, problem_.dependencies_of(result));
  return result;
}

Expression ProblemScope::expression(const JsonNode& node, Parameters parameters) const {
  if (node.is(JsonNode::Kind::string)) return parse(node.as_string(), node, parameters);
  return Expression(literal_of(node), node.where());
}

std::vector<Expression> ProblemScope::expressions(const JsonNode& node,
                                                  Parameters parameters) const {
  std::vector<Expression> result;
  for (const JsonNode* item : one_or_many(node)) result.push_back(expression(*item, parameters));
  return result;
}

Expression ProblemScope::type(const std::string& text, const JsonNode& node,
                              Parameters parameters) const {
  if (std::ranges::find(names_, text) == names_.end() && is_identifier(text)) {
    if (parse_vector_type(text)) return Expression(Value(text), node.where());
    node.fail(fmt::format("unknown type \"{}\"{}", text, suggest(text, element_type_names())));
  }
  return parse(text, node, parameters);
}

Expression ProblemScope::element_formula(const JsonNode& node, std::size_t dimensions) const {
  if (!node.is(JsonNode::Kind::string)) return expression(node, Parameters::refused);
  std::vector<std::string> names = names_;
  for (std::size_t i = 0; i <= dimensions; ++i) {
    const std::string name = i == 0 ? "i" : fmt::format("i{}", i - 1);
    names.push_back(std::ranges::count(names_, name) > 0 ? "index of " + name : name);
  }
  Expression formula = Expression::parse(node.as_string(), names, node.where());
  for (const std::size_t slot : formula.slots_read()) {
    if (slot < names_.size()) refuse_parameter(formula, problem_.variables[slot]);
  }
  return formula;
}

void ProblemScope::refuse_parameter(const Expression& expression, const Variable& read) const {
  if (!read.last_parameter) return;
  expression.fail(fmt::format("this must be the same for every config, but depends on {}",
                              problem_.parameter(*read.last_parameter).name));
}

Value literal_of(const JsonNode& node) {
  switch (node.kind()) {
    case JsonNode::Kind::boolean:
      return node.as_bool();
    case JsonNode::Kind::integer:
      return node.as_integer();
    case JsonNode::Kind::real:
      return node.as_real();
    case JsonNode::Kind::string:
      return node.as_string();
    default:
      node.fail("expected a number, a boolean or a string");
  }
}

std::size_t word_index(const JsonNode& node, const std::vector<std::string>& words) {
  const std::string& word = node.as_string();
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) {
    node.fail(fmt::format("unknown {} \"{}\"{}", node.key(), word, suggest(word, words)));
  }
  return found - words.begin();
}

std::vector<const JsonNode*> one_or_many(const JsonNode& node) {
  if (!node.is(JsonNode::Kind::array)) return {&node};
  std::vector<const JsonNode*> items;
  for (const JsonNode& item : node.as_array()) items.push_back(&item);
  return items;
}

}  // namespace cltune
