#include "tuner/estimate/time_model.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/estimate/occupancy.hpp"
#include "tuner/space/planner.hpp"

namespace cltune {
namespace {

/// Less than any GPU takes to read memory that is not in its caches.
constexpr double kMemoryLatencyCycles = 300;

/// Limits overlap, but never perfectly: somewhat more than the larger, and less than the sum.
double overlapped(double first, double second) {
  return std::sqrt(first * first + second * second);
}

void keep_least(std::optional<double>& least, std::optional<double> value) {
  if (value) least = std::min(least.value_or(*value), *value);
}

/// No probe measures matrix units, so work that may run on them counts as this much less, which is
/// more than any chip's are faster.
constexpr double kMostMatrixSpeedUp = 32;

bool may_use_matrix_units(const Space& space, const Work& work) {
  const std::string& source = space.problem().candidate.source;
  const auto has = [&](std::string_view word) { return source.find(word) != std::string::npos; };
  if (space.target().type != "gpu") return false;
  // NVIDIA's instructions take no single precision, other than as TF32.
  if (space.target().runtime == "nvidia") {
    return has("mma.") && (work.storage != ElementType::fp32 || has("tf32"));
  }
  return has("amdgcn_mfma") || has("amdgcn_wmma") || has("matrix_mad");
}

}  // namespace

struct TimeModel::WaveCost {
  /// The time that it takes of the core's scarcest resource.
  double core_ms = 0;
  double expected_core_ms = 0;
  /// From its start to its end, with the core to itself.
  double life_ms = 0;
};

TimeModel::TimeModel(const Space& space, std::optional<Architecture> architecture,
                     const Rates& rates)
    : architecture_(std::move(architecture)),
      rates_(rates),
      is_cpu_(space.target().type == "cpu" && !space.target().emulated),
      cores_(static_cast<double>(std::max<std::int64_t>(
          1, space.target().compute_units / (architecture_ ? architecture_->compute_units : 1)))),
      cycles_per_ms_(static_cast<double>(space.target().clock_mhz) * 1e3) {
  const Work work = work_of(space);
  flops_ = work.flops.value_or(0) / (may_use_matrix_units(space, work) ? kMostMatrixSpeedUp : 1);
  // Narrow types come packed in 32 bits.
  flops_per_instruction_ = 2 * std::max(1.0, 4 / static_cast<double>(size_of(work.arithmetic)));
  if (rates.bytes_per_ms > 0.0) least_ms_ = work.bytes / rates.bytes_per_ms.value_or(1);
  if (rates.flops_per_ms > 0.0) {
    least_ms_ = std::max(least_ms_, flops_ / rates.flops_per_ms.value_or(1));
  }
}

TimeModel::WaveCost TimeModel::cost_of_wave(const Architecture& architecture,
                                            const Workload& workload, double flops,
                                            double spilled_bytes) const {
  const auto lanes = static_cast<double>(architecture.lanes);
  const double spill_accesses = 2 * spilled_bytes / 4;
  const double accesses = workload.accesses + spill_accesses;
  const double arithmetic = flops / flops_per_instruction_;
  const double instructions = architecture.has_single_issue
                                  ? arithmetic + accesses + workload.other_instructions
                                  : std::max(arithmetic / 2, accesses);
  const double issue_ms =
      instructions / static_cast<double>(architecture.schedulers) / cycles_per_ms_;
  const double arithmetic_ms =
      rates_.flops_per_ms > 0.0 ? flops * lanes * cores_ / rates_.flops_per_ms.value_or(1) : 0;

  double global_cycles = workload.global_cycles;
  if (architecture.banks > 0) {
    global_cycles += spill_accesses * lanes / static_cast<double>(architecture.banks);
  }
  const double cycles = architecture.has_unified_cache
                            ? global_cycles + workload.local_cycles
                            : std::max(global_cycles, workload.local_cycles);
  const double banks_ms = std::max(cycles, workload.constant_cycles) /
                          static_cast<double>(architecture.bank_sets) / cycles_per_ms_;
  return {.core_ms = std::max({issue_ms, arithmetic_ms, banks_ms}),
          .expected_core_ms = overlapped(std::max(issue_ms, arithmetic_ms), banks_ms),
          .life_ms = (kMemoryLatencyCycles + instructions) / cycles_per_ms_};
}

Timing TimeModel::on_gpu(const Architecture& architecture, const Workload& workload, double flops,
                         const Allocation& allocation) const {
  const std::int64_t items = workload.needs.work_group;
  const GroupResources group{
      items,
      std::min<std::int64_t>(std::llround(allocation.registers),
                             register_budget(architecture, items)),
      std::max<std::int64_t>(workload.needs.local_bytes, std::llround(allocation.local_bytes))};
  const auto resident = static_cast<double>(resident_groups(architecture, group));
  Timing timing{.occupancy = resident * static_cast<double>(waves_in_group(architecture, items)) /
                             static_cast<double>(architecture.most_waves)};
  // Whether it launches at all is for the device's limits to say.
  const double places = cores_ * std::max(1.0, resident);
  timing.wave_efficiency = workload.groups / (std::ceil(workload.groups / places) * places);
  if (cycles_per_ms_ <= 0) return timing;

  const double flops_per_item = flops / workload.work_items;
  const WaveCost plain = cost_of_wave(architecture, workload, flops_per_item, 0);
  const WaveCost cost =
      cost_of_wave(architecture, workload, flops_per_item, allocation.spilled_bytes);
  const double waves_per_core =
      std::max(workload.work_items / static_cast<double>(architecture.lanes),
               workload.full_groups * workload.waves_in_full_group) /
      cores_;
  const double waves_on_busiest_core =
      std::ceil(workload.full_groups / cores_) * workload.waves_in_full_group;
  const double turns = workload.full_groups / places;

  TimeBounds& bounds = timing.bounds.emplace();
  bounds.roofline_ms = waves_per_core * plain.core_ms;
  bounds.spills_ms = waves_per_core * cost.core_ms;
  bounds.occupancy_ms = std::max(bounds.spills_ms, turns * cost.life_ms);
  bounds.waves_ms = std::max(
      {bounds.occupancy_ms, std::ceil(turns) * cost.life_ms, waves_on_busiest_core * cost.core_ms});
  // Instructions depend on each other, so a lone wave issues far less than one in each cycle.
  constexpr double kUsualLifeRatio = 3;
  timing.expected_ms =
      overlapped(std::max(waves_per_core, waves_on_busiest_core) * cost.expected_core_ms,
                 kUsualLifeRatio * std::ceil(workload.groups / places) * cost.life_ms);
  return timing;
}

Timing TimeModel::on_other_device(const Workload& workload) const {
  if (!is_cpu_) return {};
  // A CPU runs one group on each core at a time.
  return {.wave_efficiency = workload.groups / (std::ceil(workload.groups / cores_) * cores_)};
}

Timing TimeModel::of(const std::vector<Workload>& workloads, const Allocation& allocation) const {
  // How several launches share the operations is not known, nor which of them a build describes.
  const bool is_alone = workloads.size() == 1 && !workloads.front().has_other_steps;
  Timing total;
  TimeBounds sum;
  double expected_ms = 0;
  for (const Workload& workload : workloads) {
    if (workload.groups == 0) continue;
    const Timing timing =
        architecture_ ? on_gpu(*architecture_, workload, is_alone ? flops_ / workload.repeats : 0,
                               workloads.size() == 1 ? allocation : Allocation())
                      : on_other_device(workload);
    keep_least(total.occupancy, timing.occupancy);
    keep_least(total.wave_efficiency, timing.wave_efficiency);
    if (!timing.bounds) continue;
    sum.roofline_ms += workload.repeats * timing.bounds->roofline_ms;
    sum.spills_ms += workload.repeats * timing.bounds->spills_ms;
    sum.occupancy_ms += workload.repeats * timing.bounds->occupancy_ms;
    sum.waves_ms += workload.repeats * timing.bounds->waves_ms;
    expected_ms += workload.repeats * timing.expected_ms.value_or(0);
  }
  if (least_ms_ <= 0 && sum.waves_ms <= 0) return total;
  total.bounds = {std::max(least_ms_, sum.roofline_ms), std::max(least_ms_, sum.spills_ms),
                  std::max(least_ms_, sum.occupancy_ms), std::max(least_ms_, sum.waves_ms)};
  total.expected_ms = architecture_
                          ? overlapped(least_ms_, expected_ms)
                          : least_ms_ / (is_alone ? total.wave_efficiency.value_or(1) : 1);
  return total;
}

}  // namespace cltune
