#include "tuner/estimate/architecture.hpp"

#include <array>

#include "tuner/support/embedded.hpp"
#include "tuner/support/json_document.hpp"

namespace cltune {
namespace {

constexpr auto kArchitectureCounts =
    std::to_array<std::pair<std::string_view, std::int64_t Architecture::*>>(
        {{"lanes", &Architecture::lanes},
         {"compute_units", &Architecture::compute_units},
         {"schedulers", &Architecture::schedulers},
         {"most_waves", &Architecture::most_waves},
         {"most_groups", &Architecture::most_groups},
         {"most_single_wave_groups", &Architecture::most_single_wave_groups},
         {"register_file", &Architecture::register_file},
         {"register_step", &Architecture::register_step},
         {"most_registers", &Architecture::most_registers},
         {"most_group_registers", &Architecture::most_group_registers},
         {"local_bytes", &Architecture::local_bytes},
         {"local_step_bytes", &Architecture::local_step_bytes},
         {"local_reserved_bytes", &Architecture::local_reserved_bytes},
         {"banks", &Architecture::banks},
         {"bank_sets", &Architecture::bank_sets}});

/// Replaces the rules that the node gives.
void read_architecture(const JsonNode& node, Architecture& architecture) {
  std::vector<std::string> keys{"names"};
  const auto find = [&](std::string_view key) { return node.find(keys.emplace_back(key)); };
  for (const auto& [key, member] : kArchitectureCounts) {
    if (const JsonNode* value = find(key)) architecture.*member = value->as_integer();
  }
  if (const JsonNode* flag = find("unified_cache"))
    architecture.has_unified_cache = flag->as_bool();
  if (const JsonNode* flag = find("single_issue")) architecture.has_single_issue = flag->as_bool();
  node.allow_only(keys);
}

}  // namespace

std::vector<Architecture> builtin_architectures() {
  std::vector<Architecture> architectures;
  for (const auto& [path, text] : embedded_files()) {
    if (!path.starts_with("spaces/architectures/")) continue;
    const JsonNode file = JsonNode::parse(text, std::string(path));
    for (const JsonNode& family : file.as_array()) {
      for (const JsonNode& member : family.at("members").as_array()) {
        Architecture architecture;
        read_architecture(family.at("rules"), architecture);
        read_architecture(member, architecture);
        for (const JsonNode& name : member.at("names").as_array()) {
          architecture.name = name.as_string();
          architectures.push_back(architecture);
        }
      }
    }
  }
  return architectures;
}

std::optional<Architecture> find_architecture(const std::string& name) {
  if (name.empty()) return std::nullopt;
  for (Architecture& architecture : builtin_architectures()) {
    if (architecture.name == name) return std::move(architecture);
  }
  return std::nullopt;
}

}  // namespace cltune
