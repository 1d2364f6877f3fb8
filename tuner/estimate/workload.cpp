#include "tuner/estimate/workload.hpp"

#include <algorithm>
#include <cmath>

namespace cltune {
namespace {

std::vector<Formula> formulas_of(const Space& space, const std::vector<Expression>& expressions) {
  std::vector<Formula> formulas;
  formulas.reserve(expressions.size());
  for (const Expression& expression : expressions) formulas.emplace_back(space, expression);
  return formulas;
}

bool shape_reads_step(const Space& space, const LaunchSpec& launch) {
  std::vector<Expression> parts = launch.global;
  parts.insert(parts.end(), launch.local.begin(), launch.local.end());
  parts.push_back(launch.other_instructions);
  for (const AccessSpec& access : launch.accesses) {
    parts.insert(parts.end(), {access.count, access.bytes});
    parts.insert(parts.end(), access.strides.begin(), access.strides.end());
  }
  return std::ranges::any_of(
      parts, [&](const Expression& part) { return Formula(space, part).reads_step(); });
}

}  // namespace

std::size_t WorkloadEstimator::PatternHash::operator()(const AccessPattern& access) const {
  constexpr std::size_t kMultiplier = 1'000'003;
  std::size_t hash = access.bytes;
  for (const std::size_t stride : access.strides) hash = hash * kMultiplier + stride;
  for (const std::size_t side : access.group_sides) hash = hash * kMultiplier + side;
  return hash;
}

WorkloadEstimator::WorkloadEstimator(const Space& space, std::optional<Architecture> architecture)
    : architecture_(std::move(architecture)) {
  for (const LaunchSpec& spec : space.problem().candidate.launches) {
    // Setup is not timed. Leaving out what only may be setup keeps the estimates lower bounds.
    if (!spec.setup.slots_read().empty() || spec.setup.evaluate_bool({})) continue;
    Launch launch{.needs = {space, spec},
                  .has_groups = !spec.local.empty(),
                  .repeat = {space, spec.repeat},
                  .other_instructions = {space, spec.other_instructions},
                  .global = formulas_of(space, spec.global),
                  .reads_step = shape_reads_step(space, spec)};
    if (spec.private_bytes) launch.private_bytes.emplace(space, *spec.private_bytes);
    for (const AccessSpec& access : spec.accesses) {
      launch.accesses.push_back({access.memory,
                                 {space, access.count},
                                 {space, access.bytes},
                                 formulas_of(space, access.strides)});
    }
    launches_.push_back(std::move(launch));
  }
}

void WorkloadEstimator::add_geometry(Launch& launch, ConfigView config, Workload& workload) const {
  workload.work_items = 1;
  double groups = 1;
  double full_groups = 1;

  for (std::size_t i = 0; i < launch.global.size(); ++i) {
    const double extent = std::max(0.0, launch.global[i].of(config));
    const auto side = static_cast<double>(workload.needs.group_sides.at(i));
    workload.work_items *= extent;
    groups *= std::ceil(extent / side);
    full_groups *= std::max(1.0, std::floor(extent / side));
    workload.active_sides.at(i) = std::llround(std::clamp(extent, 1.0, side));
  }
  if (!launch.has_groups) return;
  const auto lanes = static_cast<double>(architecture_ ? architecture_->lanes : 1);
  workload.groups = groups;
  workload.full_groups = full_groups;
  const auto& [width, height, depth] = workload.active_sides;
  // A wave is idle only if all of its work-items are, so idle columns seldom save one.
  const double row = std::max(static_cast<double>(width),
                              std::min(lanes, static_cast<double>(workload.needs.group_sides[0])));
  workload.waves_in_full_group = std::ceil(row * static_cast<double>(height * depth) / lanes);
}

void WorkloadEstimator::add_access(Access& access, ConfigView config, Workload& workload) {
  // A long16 is the widest type; and no stride may overflow an address.
  constexpr double kMostBytes = 128;
  constexpr double kLongestStride = 1e12;
  constexpr std::size_t kMostPatterns = 1 << 16;
  const double count = access.count.of(config);
  if (count <= 0) return;
  workload.accesses += count;
  if (!architecture_ || !workload.has_groups) return;
  if (access.memory == AccessSpec::Memory::constant) {
    workload.constant_cycles += architecture_->banks > 0 ? count : 0;
    return;
  }
  AccessPattern pattern{
      .is_local = access.memory == AccessSpec::Memory::local,
      .bytes = static_cast<std::int64_t>(std::clamp(access.bytes.of(config), 1.0, kMostBytes)),
      .group_sides = workload.active_sides,
      .row_items = workload.needs.group_sides[0]};
  for (std::size_t i = 0; i < access.strides.size(); ++i) {
    pattern.strides.at(i) =
        static_cast<std::int64_t>(std::min(std::abs(access.strides[i].of(config)), kLongestStride));
  }
  if (cycles_.size() > kMostPatterns) cycles_.clear();
  const auto [entry, is_new] = cycles_.try_emplace(pattern);
  if (is_new) entry->second = bank_cycles(*architecture_, pattern);
  (pattern.is_local ? workload.local_cycles : workload.global_cycles) += count * entry->second;
}

const std::vector<Workload>& WorkloadEstimator::of(ConfigView config) {
  workloads_.clear();
  for (Launch& launch : launches_) {
    if (!launch.needs.is_launched(config)) continue;
    const double repeats = launch.repeat.of(config);
    if (repeats < 1) continue;
    Workload workload{.needs = launch.needs.of(config),
                      .has_groups = launch.has_groups,
                      .repeats = launch.reads_step ? 1 : repeats,
                      .has_other_steps = launch.reads_step && repeats > 1};
    add_geometry(launch, config, workload);
    if (workload.work_items == 0 && !workload.has_other_steps) continue;
    if (launch.private_bytes) {
      workload.private_bytes = std::max(0.0, launch.private_bytes->of(config));
    }
    workload.other_instructions = std::max(0.0, launch.other_instructions.of(config));
    for (Access& access : launch.accesses) add_access(access, config, workload);
    workloads_.push_back(workload);
  }
  return workloads_;
}

}  // namespace cltune
