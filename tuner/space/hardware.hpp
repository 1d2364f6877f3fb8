#pragma once

#include <vector>

#include "tuner/expr/expression.hpp"
#include "tuner/support/element.hpp"

namespace cltune {

/// `count` on-chip memories that are alike.
template <typename Number>
struct MemoryOf {
  Number count;
  Number bytes;
  /// The width of one access.
  Number word_bytes;
  /// Accesses in each clock cycle.
  Number reads;
  Number writes;
};

/// `count` loads or stores of global memory that are alike, once loops are unrolled.
template <typename Number>
struct PortOf {
  Number count;
  Number bytes;
  /// 1 for a store, 0 for a load.
  Number store;
  /// 1 if every access starts on a multiple of its size.
  Number aligned;
};

/// What a kernel becomes on an FPGA, by its author's count: the "fpga" key of a problem file.
/// Operations and storage are those of one copy of the pipeline, with all its SIMD lanes.
template <typename Number>
struct HardwareOf {
  /// Compute units.
  Number copies;
  /// Intel's num_simd_work_items.
  Number simd_lanes;
  /// 1 for a single-work-item kernel, 0 for an NDRange kernel.
  Number single_work_item;

  /// In the problem's arithmetic type.
  Number multiply_adds;
  Number multiplies;
  Number adds;
  /// Between that type and another floating type.
  Number conversions;
  /// 32 bits wide, as in index arithmetic.
  Number integer_multiplies;
  Number integer_operations;

  Number register_bytes;
  std::vector<MemoryOf<Number>> memories;
  std::vector<PortOf<Number>> ports;

  /// For the whole case: the clock cycles that pass with every copy at work and none stalling, and
  /// the bytes that go to and from global memory.
  Number cycles;
  Number traffic_bytes;
};

using HardwareSpec = HardwareOf<Expression>;

/// The counts of one design.
struct Hardware : HardwareOf<double> {
  ElementType arithmetic = ElementType::fp32;
};

}  // namespace cltune
