#include <algorithm>

#include "tuner/space/problem_sections.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

constexpr std::string_view kScalarHint = R"(a scalar is written with its type: {"i32": "width"})";

ValueSpec read_value(const JsonNode& node, const ProblemScope& scope,
                     ProblemScope::Parameters parameters) {
  if (!node.is(JsonNode::Kind::object) || node.members().size() != 1) {
    node.fail(std::string(kScalarHint));
  }
  const JsonNode& typed = node.members().front();
  ValueSpec value{scope.type(typed.key(), typed, parameters), scope.expressions(typed, parameters)};
  if (value.lanes.empty()) typed.fail("needs a value");
  return value;
}

Sampler read_sampler(const JsonNode& node) {
  node.allow_only({"addressing", "filter", "normalised"});
  Sampler sampler;
  if (const JsonNode* addressing = node.find("addressing")) {
    sampler.addressing = static_cast<Sampler::Addressing>(
        word_index(*addressing, {"none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"}));
  }
  if (const JsonNode* filter = node.find("filter")) {
    sampler.linear = word_index(*filter, {"nearest", "linear"}) == 1;
  }
  if (const JsonNode* normalised = node.find("normalised")) {
    sampler.normalised = normalised->as_bool();
  }
  return sampler;
}

int buffer_named(const JsonNode& node, const ProblemScope& scope, const Problem& problem) {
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
  return static_cast<int>(found - names.begin());
}

}  // namespace

ArgumentSpec read_argument(const JsonNode& node, const ProblemScope& scope, const Problem& problem,
                           ProblemScope::Parameters parameters) {
  using Kind = Argument::Kind;
  if (node.is(JsonNode::Kind::null)) return {.kind = Kind::null};
  if (node.is(JsonNode::Kind::string)) return {Kind::buffer, buffer_named(node, scope, problem)};
  if (!node.is(JsonNode::Kind::object) || node.members().size() != 1) {
    node.fail(fmt::format("expected a buffer's name; {}", kScalarHint));
  }
  const JsonNode& given = node.members().front();
  if (given.key() == "local") {
    return {.kind = Kind::local, .local_bytes = scope.expression(given, parameters)};
  }
  if (given.key() == "sampler") return {.kind = Kind::sampler, .sampler = read_sampler(given)};
  if (given.key() != "struct") return {.members = {read_value(node, scope, parameters)}};
  ArgumentSpec structure;
  for (const JsonNode& member : given.as_array()) {
    structure.members.push_back(read_value(member, scope, parameters));
  }
  if (structure.members.empty()) given.fail("needs at least one member");
  return structure;
}

}  // namespace cltune
