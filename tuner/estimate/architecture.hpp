#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cltune {

/// A GPU generation's rules: one entry of a file in spaces/architectures/.
///
/// A wave is the work-items that run in step: a warp, a wavefront, or Intel's hardware thread. A
/// core is what a work-group runs on: a multiprocessor, a compute unit, a work-group processor or
/// an Xe-core. A register is 32 bits of one work-item.
struct Architecture {
  std::string name;
  /// Work-items in a wave. Where the compiler chooses, as Intel's does, the usual choice.
  std::int64_t lanes = 0;
  /// How many of the compute units that OpenCL counts make one core.
  std::int64_t compute_units = 1;
  /// A core's schedulers. Each issues one instruction in a cycle at most, and has its own
  /// registers.
  std::int64_t schedulers = 0;
  std::int64_t most_waves = 0;
  std::int64_t most_groups = 0;
  /// The same for groups of one wave, which need no barrier; 0 if it is no different.
  std::int64_t most_single_wave_groups = 0;

  /// For each lane of a scheduler; 0 where every wave has a fixed set.
  std::int64_t register_file = 0;
  std::int64_t register_step = 1;
  /// Beyond this many, a work-item spills.
  std::int64_t most_registers = 0;
  /// For a whole work-group; 0 if only the register files limit it.
  std::int64_t most_group_registers = 0;

  std::int64_t local_bytes = 0;
  std::int64_t local_step_bytes = 1;
  /// What the driver takes for each group.
  std::int64_t local_reserved_bytes = 0;

  /// A core has `bank_sets` sets of `banks` banks, each of which moves 4 bytes in a cycle. With 0
  /// banks, nothing is known of the rate of memory accesses.
  std::int64_t banks = 0;
  std::int64_t bank_sets = 1;
  /// Whether the first-level cache and local memory are the same banks.
  bool has_unified_cache = false;
  /// Whether a memory access takes an issue slot from arithmetic.
  bool has_single_issue = false;
};

/// By Target::architecture. Empty if it is not described.
[[nodiscard]] std::optional<Architecture> find_architecture(const std::string& name);

[[nodiscard]] std::vector<Architecture> builtin_architectures();

}  // namespace cltune
