#include <algorithm>
#include <set>

#include "tuner/space/problem_sections.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

std::vector<Value> read_distinct_values(const JsonNode& node) {
  const auto before = [](const Value& left, const Value& right) {
    if (left.is_number() != right.is_number()) return left.is_number();
    if (!left.is_number()) return left.as_string() < right.as_string();
    // A long double holds every 64-bit integer exactly.
    const auto exact = [](const Value& number) {
      return number.kind() == Value::Kind::real ? static_cast<long double>(number.as_real())
                                                : static_cast<long double>(number.as_integer());
    };
    return exact(left) < exact(right);
  };
  std::set<Value, decltype(before)> seen;
  std::vector<Value> values;
  for (const JsonNode* item : one_or_many(node)) {
    const Value value = literal_of(*item);
    if (!seen.insert(value).second) item->fail(value.to_string() + " is listed twice");
    values.push_back(value);
  }
  if (values.empty()) node.fail("needs at least one value");
  return values;
}

void read_case_range(const JsonNode& node, CaseField& field) {
  const std::vector<JsonNode>& bounds = node.as_array();
  if (bounds.size() != 2 || bounds[0].as_integer() > bounds[1].as_integer()) {
    node.fail("expected [least, most]");
  }
  field.least = bounds[0].as_integer();
  field.most = bounds[1].as_integer();
}

void read_chain(const JsonNode& node, CaseField& field) {
  if (field.kind != CaseField::Kind::choice) node.fail(R"(a chain needs "values")");
  field.variables = value_texts(read_distinct_values(node));
  if (field.variables.size() < 2) node.fail("a chain needs a name for each of two or more links");
  const Value unused(std::string("none"));
  for (const Value& choice : field.choices) {
    if (choice != unused && is_identifier(choice.to_string())) continue;
    node.fail(fmt::format(R"(a chain's values are names other than "none", which "{}" is not)",
                          choice.to_string()));
  }
  field.choices.push_back(unused);
}

CaseField read_case_field(const JsonNode& node) {
  node.allow_only({"extent", "values", "chain", "range", "default", "known_at"});
  CaseField field{.name = node.key(), .kind = CaseField::Kind::integer, .variables = {node.key()}};
  if (const JsonNode* values = node.find("values")) {
    if (node.find("extent") != nullptr || node.find("range") != nullptr) {
      values->fail(R"("values" goes with neither "extent" nor "range")");
    }
    field.kind = CaseField::Kind::choice;
    field.choices = read_distinct_values(*values);
  }
  if (const JsonNode* extent = node.find("extent")) {
    field.kind = CaseField::Kind::extent;
    field.variables = value_texts(read_distinct_values(*extent));
  }
  if (const JsonNode* chain = node.find("chain")) read_chain(*chain, field);
  if (const JsonNode* range = node.find("range")) read_case_range(*range, field);
  if (const JsonNode* known_at = node.find("known_at")) {
    field.known_at_run_time = known_at->as_string() == "run";
    if (!field.known_at_run_time && known_at->as_string() != "build") {
      known_at->fail(R"(expected "build" or "run")");
    }
  }
  if (field.kind == CaseField::Kind::choice && node.find("default") == nullptr) {
    field.defaults = {field.choices.front()};
    return field;
  }
  const JsonNode& defaults = node.at("default");
  for (const Value& written : read_distinct_values(defaults)) {
    try {
      for (const Value& value : field.parse(written.to_string())) field.defaults.push_back(value);
    } catch (const InputError& error) {
      defaults.fail(error.what());
    }
  }
  return field;
}

void declare_case_field(const JsonNode& node, ProblemScope& scope, Problem& problem) {
  const CaseField& field = problem.case_fields.emplace_back(read_case_field(node));
  for (const std::string& name : field.variables) {
    scope.declare({.name = name,
                   .kind = Variable::Kind::case_value,
                   .known_at_run_time = field.known_at_run_time,
                   .macro = field.known_at_run_time ? "" : to_upper(name)},
                  node);
  }
}

void declare_parameter(const JsonNode& node, ProblemScope& scope, Problem& problem) {
  Expression values = node.is(JsonNode::Kind::string)
                          ? scope.expression(node, ProblemScope::Parameters::refused)
                          : Expression(read_distinct_values(node), node.where());
  scope.declare({.name = node.key(),
                 .kind = Variable::Kind::parameter,
                 .formula = std::move(values),
                 .last_parameter = problem.parameter_count++,
                 .macro = node.key()},
                node);
}

void declare_derived(const JsonNode& node, ProblemScope& scope, const Problem& problem) {
  const Expression formula = scope.expression(node, ProblemScope::Parameters::allowed);
  Variable variable = problem.dependencies_of(formula);
  variable.name = node.key();
  variable.kind = Variable::Kind::derived;
  variable.formula = formula;
  if (to_upper(variable.name) == variable.name) variable.macro = variable.name;
  if (!variable.macro.empty() && variable.known_at_run_time) {
    node.fail(
        "an upper-case name becomes a macro, so it cannot depend on a value known at run time; "
        "write it in lower case and pass it as an argument");
  }
  scope.declare(std::move(variable), node);
}

Constraint read_constraint(const JsonNode& node, const ProblemScope& scope) {
  const bool has_reason = node.is(JsonNode::Kind::object);
  if (has_reason) node.allow_only({"require", "because"});
  const Expression condition =
      scope.expression(has_reason ? node.at("require") : node, ProblemScope::Parameters::allowed);
  const JsonNode* because = has_reason ? node.find("because") : nullptr;
  return {condition, because != nullptr ? because->as_string() : "needs " + condition.text()};
}

}  // namespace

void read_variables(const JsonNode& root, ProblemScope& scope, Problem& problem) {
  if (const JsonNode* fields = root.find("case")) {
    for (const JsonNode& node : fields->members()) declare_case_field(node, scope, problem);
  }
  problem.first_parameter = problem.variables.size();
  if (const JsonNode* parameters = root.find("parameters")) {
    for (const JsonNode& node : parameters->members()) declare_parameter(node, scope, problem);
  }
  if (const JsonNode* derived = root.find("derived")) {
    for (const JsonNode& node : derived->members()) declare_derived(node, scope, problem);
  }
  if (const JsonNode* constraints = root.find("constraints")) {
    for (const JsonNode& node : constraints->as_array()) {
      problem.constraints.push_back(read_constraint(node, scope));
    }
  }
}

}  // namespace cltune
