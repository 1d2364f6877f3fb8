// Three benchmarks of the Spector suite (Gautier et al., FPT 2016; GitHub KastnerRG/spector) as
// operation counts, read from their kernels and host programs.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <string>

#include "tuner/space/hardware.hpp"

namespace cltune::spector {

/// One compiled design: its knobs and results, by column name.
using Row = std::map<std::string, double>;

inline Hardware replicated(const Row& row) {
  Hardware hardware{};
  hardware.copies = row.at("compute_units");
  hardware.simd_lanes = row.at("simd");
  return hardware;
}

/// A 3 x 3 integer filter over 1920 x 1080 pixels of four bytes. A work-item makes `vector` outputs
/// at once and slides `steps` times across them. Pixels beyond the group's tile come from global
/// memory, each through a conditional load of its own.
inline Hardware sobel(const Row& row) {
  constexpr double kPixels = 1920.0 * 1080;
  const double vector = row.at("manual_simd_x") * row.at("manual_simd_y");
  const double steps = row.at("sub_block_x") * row.at("sub_block_y");
  const bool slides_along_x = row.at("sub_block_x") > 1 || row.at("manual_simd_y") > 1;
  const double tile_x = row.at("block_x") * row.at("sub_block_x") * row.at("manual_simd_x");
  const double tile_y = row.at("block_y") * row.at("sub_block_y") * row.at("manual_simd_y");
  const double window = 3 * (vector + 2);
  const double reads = window + (steps > 1 ? vector + 2 : 0);
  const double halo_loads = reads - vector;

  Hardware hardware = replicated(row);
  const double lanes = hardware.simd_lanes;
  hardware.arithmetic = ElementType::i32;
  // A pixel's luma is three 8-bit products, each a quarter of a 32-bit one, and four 16-bit sums.
  hardware.integer_multiplies = lanes * (1 + window * 3 / 4);
  // Ten sums for the gradients and four for the threshold; an address, a test and two selections
  // for each load of the halo.
  hardware.integer_operations = lanes * (2 * window + 14 * vector + 4 * halo_loads);
  hardware.register_bytes = lanes * 4 * window;
  hardware.memories = {{1, 4 * tile_x * tile_y, 4, lanes * reads, lanes * steps * vector}};
  hardware.ports = {{lanes * halo_loads, 4, 0, 1}};
  if (slides_along_x) {
    const double merged = steps == 1 ? lanes : 1;
    hardware.ports.push_back({vector, 4 * steps * lanes, 0, 1});
    hardware.ports.push_back({vector * lanes / merged, 4 * merged, 1, 1});
  } else {
    hardware.ports.push_back({steps, 4 * vector * lanes, 0, 1});
    hardware.ports.push_back({1, 4 * vector * lanes, 1, 1});
  }
  hardware.cycles = kPixels / (vector * lanes * hardware.copies);
  hardware.traffic_bytes = 4 * kPixels * (1 + (tile_x + 2) * (tile_y + 2) / (tile_x * tile_y));
  return hardware;
}

/// 64 complex filters of 32 taps, shared out among the work-items.
inline Hardware fir(const Row& row) {
  constexpr double kFilters = 64;
  constexpr double kTaps = 32;
  // Assumed: the length is only in a binary file of the suite, which was not read.
  constexpr double kSamples = 4096;
  // Assumed: a sum in soft logic takes this many cycles.
  constexpr double kAddLatency = 8;
  const double outputs = row.at("num_parallel");
  const double taps = row.at("unroll_inner");
  const double bodies = row.at("unroll_outer");
  const double shift = row.at("coef_shift");
  const double items = row.at("work_items") * row.at("work_groups");

  Hardware hardware = replicated(row);
  const double paths = hardware.simd_lanes * bodies;
  hardware.single_work_item = items == 1 ? 1 : 0;
  hardware.multiply_adds = paths * 4 * outputs * taps;
  hardware.integer_multiplies = 2 * hardware.simd_lanes;
  // Counters; a selection for each coefficient; four-way selections where the taps' loop is rolled.
  const double operands = 2 * (2 * taps + outputs - 1);
  hardware.integer_operations = paths * (12 + 2 * kTaps + operands * (kTaps / taps - 1) / 3);
  hardware.register_bytes = paths * 8 * (2 * kTaps + outputs - 1);
  const double aligned = std::has_single_bit(static_cast<unsigned>(outputs)) ? 1 : 0;
  hardware.ports = {
      {paths, 8 * outputs, 0, aligned}, {paths, 8 * shift, 0, 1}, {paths, 8 * outputs, 1, aligned}};

  // Only a single work-item with the taps unrolled overlaps its own iterations. Any other waits
  // for its chain of sums, unless enough work-items are in flight to fill that time.
  const double iterations =
      kFilters * (std::ceil((kSamples + kTaps - 1) / outputs) + kTaps / shift);
  const double in_flight = items / (hardware.simd_lanes * hardware.copies);
  const double wait = items == 1 && taps == kTaps ? 0 : kAddLatency * kTaps;
  hardware.cycles = iterations / items * std::max(in_flight * kTaps / taps / bodies, wait);
  hardware.traffic_bytes = 16 * iterations * outputs + 8 * kFilters * kTaps;
  return hardware;
}

/// Square matrices of side 1024, in tiles. A work-item makes `vector` sums at once, `steps` times.
inline Hardware matrix_multiply(const Row& row) {
  constexpr double kSide = 1024;
  const double block = row.at("block");
  const double vector = row.at("manual_simd_x") * row.at("manual_simd_y");
  const double steps = row.at("sub_dim_x") * row.at("sub_dim_y");
  const bool steps_along_x = row.at("sub_dim_x") > 1 || row.at("manual_simd_y") > 1;
  const double terms = std::min(row.at("unroll_factor"), block);
  const double transfers =
      row.at("enable_unroll") != 0 ? std::min(row.at("unroll_factor"), steps) : 1;

  Hardware hardware = replicated(row);
  const double lanes = hardware.simd_lanes;
  const double tile_bytes = 4 * block * block;
  hardware.multiply_adds = lanes * vector * terms;
  hardware.register_bytes = lanes * 4 * vector * steps;
  // Lanes share their row of A; each reads and writes its own column of B.
  if (steps_along_x) {
    const double merged = steps == 1 ? lanes : 1;
    hardware.memories = {{1, tile_bytes * vector, 4 * terms * vector, 1, 1},
                         {1, tile_bytes * steps, 4 * terms, lanes, lanes * transfers}};
    hardware.ports = {{vector + transfers, 4 * lanes, 0, 1},
                      {vector * lanes / merged, 4 * transfers * merged, 1, 1}};
    hardware.integer_multiplies = 3 + 2 * vector;
  } else {
    hardware.memories = {{1, tile_bytes * steps, 4 * terms, 1, transfers},
                         {1, tile_bytes * vector, 4 * terms * vector, lanes, lanes}};
    hardware.ports = {{transfers, 4 * lanes, 0, 1},
                      {1, 4 * vector * lanes, 0, 1},
                      {transfers, 4 * vector * lanes, 1, 1}};
    hardware.integer_multiplies = 3 + 2 * transfers;
  }
  // Loop counters and addresses, and a selection for each running sum.
  hardware.integer_operations = 20 + lanes * (4 * transfers + vector * steps);
  const double products = kSide * kSide * kSide;
  hardware.cycles = products / (hardware.multiply_adds * hardware.copies);
  hardware.traffic_bytes = 4 * (products / block * (1 / vector + 1 / steps) + kSide * kSide);
  return hardware;
}

}  // namespace cltune::spector
