#include "tuner/space/t1_launch.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "tuner/space/problem_scope.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::t1 {
namespace {

constexpr std::array<std::string_view, 3> kSideNames{"X", "Y", "Z"};

/// A formula for each dimension.
using Sides = std::vector<JsonNode>;

Sides read_sides(const JsonNode& node, const SpaceReader& space, std::string_view rounding) {
  node.allow_only({kSideNames.begin(), kSideNames.end()});
  Sides sides;
  for (const std::string_view name : kSideNames) {
    const JsonNode* side = field_of(node, name);
    sides.push_back(side != nullptr
                        ? JsonNode::string_at(*side, space.whole_formula(*side, rounding))
                        : JsonNode::string_at(node, "1"));
  }
  return sides;
}

const JsonNode* grid_divisors(const JsonNode& kernel, std::string_view side) {
  const JsonNode* divisors = field_of(kernel, fmt::format("GridDiv{}", side));
  return divisors != nullptr && !one_or_many(*divisors).empty() ? divisors : nullptr;
}

/// In work-groups. A side without divisors is divided by the work-group's.
Sides divided_problem(const JsonNode& kernel, const SpaceReader& space, const Sides& local) {
  const JsonNode& size = kernel.at("ProblemSize");
  const std::vector<const JsonNode*> extents = one_or_many(size);
  if (extents.empty() || extents.size() > local.size()) size.fail("expected one to three sizes");
  Sides groups(local.size(), JsonNode::string_at(size, "1"));
  for (std::size_t i = 0; i < extents.size(); ++i) {
    const JsonNode* listed = grid_divisors(kernel, kSideNames.at(i));
    std::vector<std::string> divisors;
    for (const JsonNode* divisor : one_or_many(listed != nullptr ? *listed : local[i])) {
      divisors.push_back(listed != nullptr ? space.whole_formula(*divisor, "int")
                                           : divisor->as_string());
    }
    groups[i] =
        JsonNode::string_at(listed != nullptr ? *listed : *extents[i],
                            fmt::format("ceil_div({}, {})", space.whole_formula(*extents[i], "int"),
                                        join(divisors, " * ")));
  }
  return groups;
}

bool counts_groups(const JsonNode& kernel) {
  const JsonNode* type = field_of(kernel, "GlobalSizeType");
  return type != nullptr && choice_of(*type, {"OpenCL", "CUDA", "Vulkan"}) != "OpenCL";
}

}  // namespace

Geometry translate_geometry(const JsonNode& kernel, const SpaceReader& space, Findings& findings) {
  Sides local = read_sides(kernel.at("LocalSize"), space, "int");
  const JsonNode* global_size = field_of(kernel, "GlobalSize");
  const bool has_problem_size = field_of(kernel, "ProblemSize") != nullptr;
  const bool is_divided = (has_problem_size && global_size == nullptr) ||
                          std::ranges::any_of(kSideNames, [&](std::string_view side) {
                            return grid_divisors(kernel, side) != nullptr;
                          });
  if (is_divided && global_size != nullptr) {
    findings.note(*global_size,
                  "this has no effect, since ProblemSize and GridDiv give the launch");
  }
  Sides global = is_divided ? divided_problem(kernel, space, local)
                            : read_sides(kernel.at("GlobalSize"), space, "ceil");
  const bool is_in_groups = is_divided || counts_groups(kernel);

  Geometry geometry{JsonNode::object_at(kernel)};
  for (std::size_t i = 0; i < local.size(); ++i) {
    const std::string side = local[i].as_string();
    const std::string size = global[i].as_string();
    if (is_in_groups && side != "1") {
      global[i] = JsonNode::string_at(global[i], fmt::format("{} * {}", size, side));
    }
    if (!has_problem_size) continue;
    const std::string name = to_lower(kSideNames.at(i));
    geometry.macros["kernel_tuner"] = "1";
    geometry.macros["block_size_" + name] = side;
    geometry.macros["grid_size_" + name] =
        is_in_groups ? size : fmt::format("ceil_div({}, {})", size, side);
  }
  while (local.size() > 1 && local.back().as_string() == "1" && global.back().as_string() == "1") {
    local.pop_back();
    global.pop_back();
  }
  geometry.launch.add("global", JsonNode::array_at(kernel, std::move(global)))
      .add("local", JsonNode::array_at(kernel, std::move(local)));
  return geometry;
}

}  // namespace cltune::t1
