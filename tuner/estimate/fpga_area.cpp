#include "tuner/estimate/fpga_area.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace cltune {
namespace {

/// Arrays up to this size become registers.
constexpr double kLargestRegisterArrayBytes = 64;
/// Banks up to this depth fit in logic: Intel's MLABs, AMD's LUT RAM.
constexpr double kLogicRamDepth = 32;
/// A double-pumped RAM has one write port and three read ports (Intel's Best Practices Guide, 3.3).
constexpr double kDoublePumpedReads = 3;
/// A six-input LUT selects one of four bits, so it replaces three two-way selections.
constexpr double kSelectionsPerLut = 3;
/// An access to on-chip memory: "Pipelined never-stall LSU" in aoc's area reports.
constexpr FpgaArea kLocalAccess{30, 24};
constexpr FpgaArea kLocalReadBit{0.5, 1};

double power_of_two_from(double value) {
  return std::exp2(std::ceil(std::log2(std::max(value, 1.0))));
}

OperatorCosts operators_for(ElementType type, const FpgaCosts& costs) {
  if (type == ElementType::fp16) return costs.fp16;
  if (type == ElementType::fp32) return costs.fp32;
  if (type == ElementType::fp64) return costs.fp64;
  // Adders grow with the width and multipliers with its square, from the narrowest that a DSP has.
  const double words = static_cast<double>(size_of(type)) / 4;
  OperatorCosts integers;
  integers.add.add(costs.integer_operation, words);
  integers.multiply.add(costs.integer_multiply, std::max(words * words, 0.25));
  integers.multiply_add = integers.multiply;
  integers.multiply_add.add(integers.add);
  integers.conversion = costs.fp32.conversion;
  return integers;
}

FpgaArea datapath_area(const Hardware& hardware, const FpgaCosts& costs) {
  const OperatorCosts operators = operators_for(hardware.arithmetic, costs);
  FpgaArea area = costs.pipeline;
  area.add(operators.multiply_add, hardware.multiply_adds);
  area.add(operators.multiply, hardware.multiplies);
  area.add(operators.add, hardware.adds);
  area.add(operators.conversion, hardware.conversions);
  area.add(costs.integer_multiply, hardware.integer_multiplies);
  area.add(costs.integer_operation, hardware.integer_operations);
  area.registers += 8 * hardware.register_bytes;
  if (hardware.single_work_item == 0) {
    area.add(costs.ndrange);
    area.add(costs.simd_lane, hardware.simd_lanes);
  }
  return area;
}

FpgaArea port_area(const PortOf<double>& port, const Board& board) {
  const FpgaCosts& costs = board.costs;
  const FpgaArea& load = port.aligned != 0 ? costs.load : costs.unaligned_load;
  const FpgaArea& store = port.aligned != 0 ? costs.store : costs.unaligned_store;
  const double bytes = power_of_two_from(port.bytes);
  FpgaArea area = port.store != 0 ? store : load;
  // Its queues are a memory word wide, unless the access is wider still.
  area.ram_blocks *= std::ceil(bytes / board.memory_word_bytes);
  area.add(costs.port_byte, bytes);
  area.add(costs.interconnect_port);
  return area;
}

/// The fewest blocks that hold `depth` words, over the shapes that a block can take.
double blocks_for(double width_bits, double depth, const FpgaFabric& fabric) {
  double fewest = std::numeric_limits<double>::infinity();
  for (int halvings = 0; std::ldexp(fabric.ram_width_bits, -halvings) >= 1; ++halvings) {
    const double block_width = std::floor(std::ldexp(fabric.ram_width_bits, -halvings));
    const double block_depth = std::ldexp(fabric.ram_depth, halvings);
    fewest = std::min(fewest, std::ceil(width_bits / block_width) * std::ceil(depth / block_depth));
    if (block_depth >= depth) break;
  }
  return fewest;
}

/// Writes in the same cycle need a bank each; reads beyond a bank's ports need replicas of it.
BuiltDesign build_memory(const MemoryOf<double>& memory, double private_copies,
                         const FpgaFabric& fabric) {
  const double word_bytes = std::min(std::max(memory.word_bytes, 1.0), memory.bytes);
  const double width_bits = 8 * word_bytes;
  const double words = std::ceil(memory.bytes / word_bytes);
  BuiltDesign built;
  if (memory.bytes <= kLargestRegisterArrayBytes) {
    built.area.registers = 8 * memory.bytes * private_copies;
    built.area.luts = memory.reads * width_bits * (words * private_copies - 1) / kSelectionsPerLut;
    return built;
  }
  built.area.add(kLocalAccess, memory.reads + memory.writes);
  built.area.add(kLocalReadBit, memory.reads * width_bits);

  const double banks = power_of_two_from(std::min(memory.writes, words));
  const double reads_per_bank = std::max(1.0, std::ceil(memory.reads / banks));
  const double depth = power_of_two_from(words / banks) * private_copies;
  if (depth <= kLogicRamDepth) {
    built.area.luts += banks * reads_per_bank * width_bits;
    return built;
  }
  built.double_pumped = fabric.double_pump_mhz > 0 && reads_per_bank > 1;
  const double replicas =
      std::ceil(reads_per_bank / (built.double_pumped ? kDoublePumpedReads : 1));
  built.area.ram_blocks = banks * replicas * blocks_for(width_bits, depth, fabric);
  return built;
}

}  // namespace

BuiltDesign build_design(const Hardware& hardware, const Board& board) {
  BuiltDesign design{board.costs.interconnect};
  FpgaArea copy = datapath_area(hardware, board.costs);
  for (const PortOf<double>& port : hardware.ports) {
    if (port.bytes > 0) copy.add(port_area(port, board), port.count);
  }
  const double private_copies = hardware.single_work_item != 0 ? 1 : board.fabric.private_copies;
  for (const MemoryOf<double>& memory : hardware.memories) {
    if (memory.count == 0 || memory.bytes == 0) continue;
    const BuiltDesign built = build_memory(memory, private_copies, board.fabric);
    copy.add(built.area, memory.count);
    design.double_pumped = design.double_pumped || built.double_pumped;
  }
  design.area.add(copy, hardware.copies);
  return design;
}

}  // namespace cltune
