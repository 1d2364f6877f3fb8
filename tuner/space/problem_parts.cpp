#include <filesystem>

#include "tuner/space/problem_sections.hpp"
#include "tuner/support/error.hpp"

namespace cltune {
namespace {

/// A list gets the part's items after its own. An object gets the members that it lacks.
JsonNode joined_section(const JsonNode& own, const JsonNode& part) {
  if (own.key() == "constraints" || own.key() == "launches" || own.key() == "starts") {
    std::vector<JsonNode> items;
    for (const JsonNode* list : {&own, &part}) {
      for (const JsonNode* item : one_or_many(*list)) items.push_back(*item);
    }
    return JsonNode::array_at(own, std::move(items));
  }
  JsonNode joined = own;
  for (const JsonNode& member : part.members()) {
    if (own.find(member.key()) == nullptr) joined.add(member.key(), member);
  }
  return joined;
}

JsonNode read_part(const JsonNode& name, const ProblemFiles& files, Problem& problem) {
  const std::string& path = name.as_string();
  try {
    if (!problem.sources.contains(path)) problem.sources.emplace(path, files.source(path, {}));
  } catch (const InputError& error) {
    name.fail(error.what());
  }
  // It is read and stored as a source is, which puts a line mark before it.
  std::string_view text = problem.sources.at(path);
  if (text.starts_with("#line")) text.remove_prefix(text.find('\n') + 1);
  JsonNode part = JsonNode::parse(text, std::filesystem::path(path).filename());
  part.allow_only({"case", "parameters", "derived", "constraints", "buffers", "launches",
                   "baseline", "starts"});
  return part;
}

}  // namespace

JsonNode with_parts(const JsonNode& own, const ProblemFiles& files, Problem& problem) {
  JsonNode whole = own;
  const JsonNode* uses = own.find("uses");
  if (uses == nullptr) return whole;
  for (const JsonNode* name : one_or_many(*uses)) {
    const JsonNode part = read_part(*name, files, problem);
    JsonNode next = JsonNode::object_at(own);
    for (const JsonNode& section : whole.members()) {
      const JsonNode* addition = part.find(section.key());
      next.add(section.key(), addition != nullptr ? joined_section(section, *addition) : section);
    }
    for (const JsonNode& section : part.members()) {
      if (whole.find(section.key()) == nullptr) next.add(section.key(), section);
    }
    whole = std::move(next);
  }
  return whole;
}

}  // namespace cltune
