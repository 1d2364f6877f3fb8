#include <algorithm>

#include "tuner/space/problem_sections.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

std::size_t split_variable(const JsonNode& node, const Problem& problem, Variable::Kind kind) {
  std::vector<std::string> names;
  for (std::size_t slot = 0; slot < problem.variables.size(); ++slot) {
    const Variable& variable = problem.variables[slot];
    const bool is_fixed_at_build =
        kind == Variable::Kind::case_value ? !variable.known_at_run_time : !variable.macro.empty();
    if (variable.kind != kind || is_fixed_at_build || variable.last_parameter) continue;
    if (variable.name == node.as_string()) return slot;
    names.push_back(variable.name);
  }
  node.fail(fmt::format("\"{}\" is no {}{}", node.as_string(),
                        kind == Variable::Kind::case_value
                            ? "case value that is known at run time"
                            : "derived value in lower case that no parameter changes",
                        suggest(node.as_string(), names)));
}

std::vector<std::size_t> banded_buffers(const JsonNode& node, const Problem& problem) {
  std::vector<std::string> names;
  names.reserve(problem.buffers.size());
  for (const BufferSpec& buffer : problem.buffers) names.push_back(buffer.name);
  std::vector<std::size_t> places;
  for (const JsonNode* item : one_or_many(node)) {
    const std::string& name = item->as_string();
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
      item->fail(fmt::format("there is no buffer \"{}\"{}", name, suggest(name, names)));
    }
    places.push_back(found - names.begin());
    const BufferSpec& buffer = problem.buffers[places.back()];
    if (buffer.role == BufferRole::scratch || buffer.role == BufferRole::inout ||
        buffer.counter >= 0 || buffer.shape.empty()) {
      item->fail(fmt::format(
          "\"{}\" cannot be cut: only inputs and outputs with a shape and without \"used\" can",
          name));
    }
  }
  bool has_met_input = false;
  for (std::size_t place = 0; place < problem.buffers.size(); ++place) {
    const BufferRole role = problem.buffers[place].role;
    const bool is_needed = has_output_role(role) || (has_input_role(role) && !has_met_input);
    has_met_input = has_met_input || has_input_role(role);
    if (is_needed && std::ranges::count(places, place) == 0) {
      node.fail(fmt::format("must have the first input and every output, and lacks \"{}\"",
                            names[place]));
    }
  }
  return places;
}

}  // namespace

SplitSpec read_split(const JsonNode& node, const ProblemScope& scope, const Problem& problem) {
  constexpr auto kFixed = ProblemScope::Parameters::refused;
  node.allow_only({"rows", "buffers", "above", "below", "whole_input"});
  SplitSpec spec{.rows = split_variable(node.at("rows"), problem, Variable::Kind::case_value),
                 .buffers = banded_buffers(node.at("buffers"), problem)};
  if (const JsonNode* above = node.find("above")) spec.above = scope.expression(*above, kFixed);
  if (const JsonNode* below = node.find("below")) spec.below = scope.expression(*below, kFixed);
  if (const JsonNode* whole = node.find("whole_input")) {
    whole->allow_only({"when", "first_row", "row_count"});
    const JsonNode* when = whole->find("when");
    spec.whole_input = when != nullptr ? scope.expression(*when, kFixed) : Expression(Value(true));
    spec.first_row = split_variable(whole->at("first_row"), problem, Variable::Kind::derived);
    spec.row_count = split_variable(whole->at("row_count"), problem, Variable::Kind::derived);
  }
  return spec;
}

}  // namespace cltune
