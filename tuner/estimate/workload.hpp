#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "tuner/estimate/banks.hpp"
#include "tuner/estimate/needs.hpp"

namespace cltune {

/// The work of one launch of a config.
struct Workload {
  Needs needs;
  /// False if the driver chooses the work-group, which leaves the counts of groups and waves 0.
  bool has_groups = false;
  /// How often it runs with this shape. Where the shape depends on `step`, only the first counts.
  double repeats = 1;
  bool has_other_steps = false;

  /// Before rounding up to whole groups.
  double work_items = 0;
  double groups = 0;
  /// The groups that are as full as the first, and the waves that have work in each of them.
  double full_groups = 0;
  double waves_in_full_group = 0;
  /// The part of such a group that has work.
  std::array<std::int64_t, 3> active_sides{1, 1, 1};

  // For each work-item, from the problem's hints.
  std::optional<double> private_bytes;
  double accesses = 0;
  double other_instructions = 0;
  /// For how long a wave's accesses keep the banks busy.
  double global_cycles = 0;
  double local_cycles = 0;
  double constant_cycles = 0;
};

/// Works out configs' workloads. The space must outlive it.
class WorkloadEstimator {
 public:
  WorkloadEstimator(const Space& space, std::optional<Architecture> architecture);

  /// One for each launch that runs. Valid until the next call.
  [[nodiscard]] const std::vector<Workload>& of(ConfigView config);

 private:
  struct Access {
    AccessSpec::Memory memory = AccessSpec::Memory::global;
    Formula count;
    Formula bytes;
    std::vector<Formula> strides;
  };
  struct Launch {
    LaunchNeeds needs;
    bool has_groups = false;
    Formula repeat;
    Formula other_instructions;
    std::vector<Formula> global;
    std::optional<Formula> private_bytes;
    std::vector<Access> accesses;
    bool reads_step = false;
  };
  struct PatternHash {
    std::size_t operator()(const AccessPattern& access) const;
  };

  void add_geometry(Launch& launch, ConfigView config, Workload& workload) const;
  void add_access(Access& access, ConfigView config, Workload& workload);

  std::optional<Architecture> architecture_;
  std::vector<Launch> launches_;
  std::unordered_map<AccessPattern, double, PatternHash> cycles_;
  std::vector<Workload> workloads_;
};

}  // namespace cltune
