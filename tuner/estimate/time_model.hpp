#pragma once

#include <optional>
#include <vector>

#include "tuner/estimate/estimator.hpp"
#include "tuner/estimate/workload.hpp"

namespace cltune {

/// What a build gave, or is expected to give, each work-item. 0 stands for unknown.
struct Allocation {
  double registers = 0;
  double spilled_bytes = 0;
  /// For each group, where that is more than the problem declares.
  double local_bytes = 0;
};

/// Lower bounds on a config's time. Each takes in one more of the hardware's limits than the last.
struct TimeBounds {
  /// Bandwidth, arithmetic, issue slots and banks, with the work spread evenly.
  double roofline_ms = 0;
  /// Each spilled word is stored and loaded once.
  double spills_ms = 0;
  /// A group keeps its place on a core for as long as its waves take.
  double occupancy_ms = 0;
  /// Groups come whole, and the busiest core ends last.
  double waves_ms = 0;
};

struct Timing {
  /// Empty if nothing is known of the device's speed.
  std::optional<TimeBounds> bounds;
  std::optional<double> expected_ms;
  std::optional<double> occupancy;
  std::optional<double> wave_efficiency;
};

/// How long workloads take on one device, in one case.
class TimeModel {
 public:
  TimeModel(const Space& space, std::optional<Architecture> architecture, const Rates& rates);

  [[nodiscard]] Timing of(const std::vector<Workload>& workloads,
                          const Allocation& allocation) const;

 private:
  struct WaveCost;
  [[nodiscard]] WaveCost cost_of_wave(const Architecture& architecture, const Workload& workload,
                                      double flops, double spilled_bytes) const;
  [[nodiscard]] Timing on_gpu(const Architecture& architecture, const Workload& workload,
                              double flops, const Allocation& allocation) const;
  [[nodiscard]] Timing on_other_device(const Workload& workload) const;

  std::optional<Architecture> architecture_;
  Rates rates_;
  bool is_cpu_;
  double cores_;
  double cycles_per_ms_;
  double flops_ = 0;
  /// The most that one instruction does for a work-item.
  double flops_per_instruction_ = 2;
  /// The case's own bytes and operations at the measured rates.
  double least_ms_ = 0;
};

}  // namespace cltune
