#include "tuner/space/t1_space.hpp"

#include <algorithm>
#include <utility>

#include "tuner/expr/lexer.hpp"
#include "tuner/expr/limits.hpp"
#include "tuner/space/problem_scope.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::t1 {
namespace {

/// None for text that is no expression, which the parser then reports with its place.
std::vector<expr::Token> tokens_in(std::string_view text) {
  try {
    if (text.size() <= expr::kMaxTextBytes) return expr::tokenise(text);
  } catch (const InputError&) {
    return {};
  }
  return {};
}

bool suits_type(const Value& value, const std::string& type) {
  if (type == "string") return true;
  if (!value.is_number()) return false;
  if (type == "float") return true;
  return value.kind() != Value::Kind::real && (type != "uint" || value.as_integer() >= 0);
}

std::vector<Value> listed_values(const JsonNode& node) {
  if (node.is(JsonNode::Kind::string)) {
    const Value value = Expression::parse(node.as_string(), {}, node.where()).evaluate({});
    return value.kind() == Value::Kind::list ? value.as_list() : std::vector{value};
  }
  std::vector<Value> values;
  for (const JsonNode* item : one_or_many(node)) values.push_back(literal_of(*item));
  return values;
}

}  // namespace

SpaceReader::SpaceReader(const JsonNode& root, Findings& findings)
    : document_(JsonNode::object_at(root)) {
  const JsonNode& space = root.at("ConfigurationSpace");
  findings.pass_over_others(space, {"TuningParameters", "Conditions"});
  const JsonNode& listed = space.at("TuningParameters");
  JsonNode parameters = JsonNode::object_at(listed);
  for (const JsonNode& node : listed.as_array()) {
    JsonNode values = read_parameter(node, findings);
    parameters.add(parameters_.back().alias, std::move(values));
  }
  document_.add("parameters", std::move(parameters));
  read_constants(root, findings);

  std::vector<JsonNode> constraints;
  if (const JsonNode* conditions = field_of(space, "Conditions")) {
    for (const JsonNode* node : one_or_many(*conditions)) {
      // The expression says which parameters it reads; real files' lists leave some out.
      findings.pass_over_others(*node, {"Expression", "Parameters"});
      const JsonNode& condition = node->at("Expression");
      constraints.push_back(JsonNode::string_at(condition, formula(condition)));
    }
  }
  document_.add("constraints", JsonNode::array_at(space, std::move(constraints)));
}

JsonNode SpaceReader::read_parameter(const JsonNode& node, Findings& findings) {
  findings.pass_over_others(node, {"Name", "Type", "Values", "Default"});
  const JsonNode& name = node.at("Name");
  const JsonNode& values = node.at("Values");
  Parameter parameter{name.as_string(), name.as_string(), listed_values(values)};
  if (has_parameter(parameter.name)) {
    name.fail(fmt::format("\"{}\" is already declared", parameter.name));
  }
  if (!is_identifier(parameter.name)) {
    parameter.alias = fmt::format("parameter_{}_", parameters_.size());
    findings.attempt([&] { name.fail(fmt::format("\"{}\" cannot name a macro", parameter.name)); });
  } else if (parameter.name == "step" || parameter.name == "i") {
    parameter.alias += "__";
    replacements_[parameter.name] = parameter.alias;
  }
  if (const JsonNode* type = field_of(node, "Type")) {
    const auto odd = std::ranges::find_if_not(
        parameter.values, [&](const Value& value) { return suits_type(value, type->as_string()); });
    if (odd != parameter.values.end()) {
      findings.note(*type, fmt::format("{} is no {}; the values are used as written",
                                       odd->describe(), type->as_string()));
    }
  }
  parameters_.push_back(std::move(parameter));
  if (const JsonNode* usual = field_of(node, "Default")) read_default(*usual, findings);
  return values;
}

void SpaceReader::read_default(const JsonNode& node, Findings& findings) {
  const Parameter& parameter = parameters_.back();
  const std::vector<const JsonNode*> items = one_or_many(node);
  const bool is_single = items.size() == 1 && items[0]->kind() != JsonNode::Kind::null &&
                         items[0]->kind() <= JsonNode::Kind::string;
  if (const Value* match =
          is_single ? match_value(parameter.values, literal_of(*items[0]).to_string()) : nullptr) {
    defaults_.push_back({parameter.name, *match});
  } else {
    findings.note(node, fmt::format("this is not one of the values of {}, so it has no effect",
                                    parameter.name));
  }
}

void SpaceReader::read_constants(const JsonNode& root, Findings& findings) {
  findings.attempt([&] {
    const JsonNode* constants = field_of(root, "BenchmarkConfig");
    if (constants == nullptr) return;
    findings.note(*constants, "expressions may use these numbers; they have no other effect");
    for (const JsonNode& node : constants->members()) {
      const bool is_number = node.is(JsonNode::Kind::integer) || node.is(JsonNode::Kind::real);
      if (is_number && !has_parameter(node.key())) {
        replacements_[node.key()] = fmt::format("({})", formula(node));
      }
    }
  });
  const JsonNode* kernel = field_of(root, "KernelSpecification");
  if (kernel == nullptr || !kernel->is(JsonNode::Kind::object)) return;
  findings.attempt([&] {
    const JsonNode* size = field_of(*kernel, "ProblemSize");
    if (size == nullptr || has_parameter("ProblemSize")) return;
    std::vector<std::string> sides;
    for (const JsonNode* side : one_or_many(*size)) sides.push_back(formula(*side));
    replacements_["ProblemSize"] = fmt::format("[{}]", join(sides));
  });
}

void SpaceReader::finish(Problem& problem) const {
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    Variable& variable = problem.variables[problem.first_parameter + i];
    variable.name = variable.macro = parameters_[i].name;
  }
  problem.baseline = defaults_;
}

bool SpaceReader::has_parameter(const std::string& name) const {
  return std::ranges::find(parameters_, name, &Parameter::name) != parameters_.end();
}

std::vector<std::string> SpaceReader::aliases() const {
  std::vector<std::string> names;
  names.reserve(parameters_.size());
  for (const Parameter& parameter : parameters_) names.push_back(parameter.alias);
  return names;
}

std::string SpaceReader::formula(const JsonNode& node) const {
  if (!node.is(JsonNode::Kind::string)) return literal_of(node).to_string();
  const std::string& text = node.as_string();
  std::string result;
  std::size_t copied = 0;
  for (const expr::Token& token : tokens_in(text)) {
    const auto found = replacements_.find(token.text);
    if (token.kind != expr::Token::Kind::name || found == replacements_.end()) continue;
    result += text.substr(copied, token.column - 1 - copied) + found->second;
    copied = token.column - 1 + token.text.size();
    if (result.size() > expr::kMaxTextBytes) break;  // The parser refuses it.
  }
  return result + text.substr(copied);
}

std::string SpaceReader::whole_formula(const JsonNode& node, std::string_view rounding) const {
  const std::string text = Expression::parse(formula(node), aliases(), node.where()).text();
  const std::vector<expr::Token> tokens = tokens_in(text);
  if (std::ranges::count(tokens, "/", &expr::Token::text) > 0) {
    return fmt::format("{}({})", rounding, text);
  }
  return tokens.size() == 2 ? text : fmt::format("({})", text);
}

std::int64_t SpaceReader::size(const JsonNode& node) const {
  const Expression size = Expression::parse(whole_formula(node, "int"), aliases(), node.where());
  std::vector<Value> slots(parameters_.size());
  for (const std::size_t slot : size.slots_read()) slots[slot] = parameters_[slot].values;
  try {
    return size.evaluate_integer(slots);
  } catch (const InputError&) {
    // A parameter with one value is also written as that value.
    for (const std::size_t slot : size.slots_read()) {
      if (parameters_[slot].values.size() == 1) slots[slot] = parameters_[slot].values.front();
    }
  }
  return size.evaluate_integer(slots);
}

}  // namespace cltune::t1
