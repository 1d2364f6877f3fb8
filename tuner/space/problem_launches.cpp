#include <algorithm>

#include "tuner/space/problem_sections.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

ArgumentSpec read_argument(const JsonNode& node, const ProblemScope& scope, const Problem& problem,
                           ProblemScope::Parameters parameters) {
  if (node.is(JsonNode::Kind::object) && node.members().size() == 1) {
    const JsonNode& scalar = node.members().front();
    return {.type = scope.type(scalar.key(), scalar, parameters),
            .value = scope.expression(scalar, parameters)};
  }
  constexpr std::string_view kScalarHint = R"(a scalar is written with its type: {"i32": "width"})";
  if (!node.is(JsonNode::Kind::string)) {
    node.fail(fmt::format("expected a buffer's name; {}", kScalarHint));
  }
  std::vector<std::string> names;
  names.reserve(problem.buffers.size());
  for (const BufferSpec& buffer : problem.buffers) names.push_back(buffer.name);
  const std::string& name = node.as_string();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    const bool is_variable = std::ranges::count(scope.names(), name) > 0;
    node.fail(fmt::format("there is no buffer \"{}\"{}", name,
                          is_variable ? fmt::format("; {}", kScalarHint) : suggest(name, names)));
  }
  return {.buffer = static_cast<int>(found - names.begin())};
}

AccessSpec read_access(const JsonNode& node, const ProblemScope& scope,
                       ProblemScope::Parameters parameters) {
  node.allow_only({"memory", "count", "bytes", "stride"});
  const std::string& memory = node.at("memory").as_string();
  if (memory != "global" && memory != "local" && memory != "constant") {
    node.at("memory").fail(
        fmt::format(R"(must be "global", "local" or "constant", not "{}")", memory));
  }
  using enum AccessSpec::Memory;
  AccessSpec access{.memory = memory == "global"  ? global
                              : memory == "local" ? local
                                                  : constant,
                    .count = scope.expression(node.at("count"), parameters),
                    .bytes = scope.expression(node.at("bytes"), parameters)};
  if (const JsonNode* stride = node.find("stride")) {
    access.strides = scope.expressions(*stride, parameters);
    if (access.strides.size() > 3) stride->fail("a launch has at most three dimensions");
  }
  return access;
}

LaunchSpec read_launch(const JsonNode& node, const ProblemScope& scope, const Problem& problem,
                       ProblemScope::Parameters parameters) {
  node.allow_only({"kernel", "when", "repeat", "global", "local", "local_bytes", "private_bytes",
                   "accesses", "other_instructions", "arguments"});
  LaunchSpec launch{.kernel = node.at("kernel").as_string(),
                    .global = scope.expressions(node.at("global"), parameters)};
  if (launch.global.empty() || launch.global.size() > 3) {
    node.at("global").fail("a launch has one to three dimensions");
  }
  if (const JsonNode* local = node.find("local")) {
    launch.local = scope.expressions(*local, parameters);
    if (launch.local.size() != launch.global.size()) {
      local->fail(fmt::format("has {}, but \"global\" has {}",
                              count_of(launch.local.size(), "dimension"), launch.global.size()));
    }
  }
  const auto read_optional = [&](std::string_view key, Expression& expression) {
    if (const JsonNode* value = node.find(key)) expression = scope.expression(*value, parameters);
  };
  read_optional("when", launch.when);
  read_optional("repeat", launch.repeat);
  read_optional("local_bytes", launch.local_bytes);
  read_optional("other_instructions", launch.other_instructions);
  if (const JsonNode* bytes = node.find("private_bytes")) {
    launch.private_bytes = scope.expression(*bytes, parameters);
  }
  if (const JsonNode* accesses = node.find("accesses")) {
    for (const JsonNode* access : one_or_many(*accesses)) {
      launch.accesses.push_back(read_access(*access, scope, parameters));
    }
  }
  for (const JsonNode& argument : node.at("arguments").as_array()) {
    launch.arguments.push_back(read_argument(argument, scope, problem, parameters));
  }
  return launch;
}

}  // namespace

std::vector<LaunchSpec> read_launches(const JsonNode& node, const ProblemScope& scope,
                                      const Problem& problem, ProblemScope::Parameters parameters) {
  std::vector<LaunchSpec> launches;
  for (const JsonNode* launch : one_or_many(node)) {
    launches.push_back(read_launch(*launch, scope, problem, parameters));
  }
  if (launches.empty()) node.fail("needs at least one launch");
  return launches;
}

}  // namespace cltune
