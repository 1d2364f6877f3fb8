#include "tuner/space/t1_findings.hpp"

#include <algorithm>
#include <utility>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::t1 {

void Findings::note(const JsonNode& place, const std::string& text) {
  notes_.push_back(fmt::format("{}: {}", place.where(), text));
}

void Findings::pass_over(const JsonNode& field) {
  passed_over_.push_back(field.where());
}

void Findings::pass_over_others(const JsonNode& object, const std::vector<std::string>& known) {
  std::vector<std::string> absent = known;
  std::erase_if(absent, [&](const std::string& key) { return object.find(key) != nullptr; });
  for (const JsonNode& member : object.members()) {
    if (member.is(JsonNode::Kind::null) || std::ranges::count(known, member.key()) > 0) continue;
    if (const std::string hint = suggest(member.key(), absent);
        hint.starts_with("; did you mean")) {
      member.fail(fmt::format("unknown key \"{}\"{}", member.key(), hint));
    }
    pass_over(member);
  }
}

void Findings::attempt(const std::function<void()>& step) {
  try {
    step();
  } catch (const InputError& error) {
    obstacles_.emplace_back(error.what());
  }
}

std::vector<std::string> Findings::notes(const std::string& file_name) const {
  std::vector<std::string> fields;
  fields.reserve(passed_over_.size());
  for (const std::string& where : passed_over_) {
    const std::size_t line = where.starts_with(file_name + ':') ? file_name.size() + 1 : 0;
    const std::size_t end = where.find(": ", line);
    fields.push_back(
        fmt::format("{} (line {})", where.substr(end + 2), where.substr(line, end - line)));
  }
  std::vector<std::string> all = notes_;
  if (!fields.empty()) {
    all.push_back(fmt::format("{}: these fields have no effect: {}", file_name, join(fields)));
  }
  return all;
}

std::string Findings::obstacles() const {
  return join(obstacles_, "\n");
}

const JsonNode* field_of(const JsonNode& object, std::string_view key) {
  const JsonNode* field = object.find(key);
  return field != nullptr && !field->is(JsonNode::Kind::null) ? field : nullptr;
}

const std::string& choice_of(const JsonNode& node, const std::vector<std::string>& choices) {
  const std::string& text = node.as_string();
  if (std::ranges::count(choices, text) == 0) {
    node.fail(fmt::format("\"{}\" is not supported{}", text, suggest(text, choices)));
  }
  return text;
}

JsonNode object_with(const std::string& key, JsonNode value) {
  JsonNode object = JsonNode::object_at(value);
  object.add(key, std::move(value));
  return object;
}

}  // namespace cltune::t1
