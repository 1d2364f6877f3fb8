#include "tuner/space/problem_sections.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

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
  node.allow_only({"kernel", "when", "repeat", "setup", "global", "local", "local_bytes",
                   "private_bytes", "accesses", "other_instructions", "arguments"});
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
  read_optional("setup", launch.setup);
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
  for (const ArgumentSpec& argument : launch.arguments) {
    if (argument.kind != Argument::Kind::local) continue;
    launch.local_bytes = Expression::parse(
        fmt::format("({}) + ({})", launch.local_bytes.text(), argument.local_bytes.text()),
        scope.names(), argument.local_bytes.where());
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
