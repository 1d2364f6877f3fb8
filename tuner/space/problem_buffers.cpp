#include <algorithm>

#include "tuner/space/problem_sections.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

constexpr auto kSameForEveryConfig = ProblemScope::Parameters::refused;

DataSpec read_data(const JsonNode& node, const ProblemScope& scope) {
  node.allow_only({"uniform", "choice"});
  if (node.members().size() != 1) node.fail(R"(expected one of "uniform" and "choice")");
  const JsonNode& values = node.members().front();
  DataSpec data{values.key() == "uniform" ? DataKind::uniform : DataKind::choice,
                scope.expressions(values, kSameForEveryConfig)};
  if (data.kind == DataKind::uniform && data.values.size() != 2)
    values.fail("expected [low, high]");
  if (data.values.empty()) values.fail("needs at least one value");
  return data;
}

BufferRole read_role(const JsonNode& node) {
  const std::vector<std::string> roles{"input", "output", "scratch"};
  const auto found = std::ranges::find(roles, node.as_string());
  if (found == roles.end()) {
    node.fail(
        fmt::format("unknown role \"{}\"{}", node.as_string(), suggest(node.as_string(), roles)));
  }
  return static_cast<BufferRole>(found - roles.begin());
}

BufferSpec read_buffer(const JsonNode& node, const ProblemScope& scope) {
  node.allow_only({"role", "type", "shape", "data", "tolerance"});
  BufferSpec buffer{.name = node.key(), .role = read_role(node.at("role"))};
  const auto parameters =
      buffer.role == BufferRole::scratch ? ProblemScope::Parameters::allowed : kSameForEveryConfig;
  buffer.type = scope.type(node.at("type").as_string(), node.at("type"), parameters);
  buffer.shape = scope.expressions(node.at("shape"), parameters);
  if (const JsonNode* data = node.find("data")) {
    if (buffer.role != BufferRole::input) data->fail("only an input has data");
    buffer.data = read_data(*data, scope);
  }
  if (const JsonNode* tolerance = node.find("tolerance")) {
    if (buffer.role != BufferRole::output) tolerance->fail("only an output has a tolerance");
    tolerance->allow_only({"absolute", "relative"});
    for (const JsonNode& bound : tolerance->members()) {
      (bound.key() == "absolute" ? buffer.absolute_tolerance : buffer.relative_tolerance) =
          scope.expression(bound, kSameForEveryConfig);
    }
  }
  return buffer;
}

ExactCheck read_exact_check(const JsonNode& node, const ProblemScope& scope,
                            const Problem& problem) {
  std::vector<std::string> allowed;
  ExactCheck check;
  for (std::size_t slot = 0; slot < problem.first_parameter; ++slot) {
    const Variable& variable = problem.variables[slot];
    if (!variable.known_at_run_time) continue;
    allowed.push_back(variable.name);
    if (const JsonNode* value = node.find(variable.name)) {
      check.emplace(slot, scope.expression(*value, kSameForEveryConfig));
    }
  }
  node.allow_only(allowed);
  return check;
}

void read_exact(const JsonNode& node, const ProblemScope& scope, Problem& problem) {
  node.allow_only({"data", "at"});
  std::vector<std::string> inputs;
  for (BufferSpec& buffer : problem.buffers) {
    if (buffer.role != BufferRole::input) continue;
    inputs.push_back(buffer.name);
    if (const JsonNode* data = node.at("data").find(buffer.name)) {
      buffer.exact_data = read_data(*data, scope);
    }
  }
  node.at("data").allow_only(inputs);
  if (const JsonNode* places = node.find("at")) {
    for (const JsonNode* place : one_or_many(*places)) {
      problem.exact_checks.push_back(read_exact_check(*place, scope, problem));
    }
  } else {
    problem.exact_checks.emplace_back();
  }
}

}  // namespace

void read_buffers(const JsonNode& root, const ProblemScope& scope, Problem& problem) {
  const JsonNode& buffers = root.at("buffers");
  for (const JsonNode& node : buffers.members())
    problem.buffers.push_back(read_buffer(node, scope));
  if (std::ranges::count(problem.buffers, BufferRole::output, &BufferSpec::role) == 0) {
    buffers.fail("no buffer is an output, so nothing could be checked");
  }
  if (const JsonNode* exact = root.find("exact")) read_exact(*exact, scope, problem);
}

}  // namespace cltune
