#pragma once

namespace cltune {

/// A piece of hardware before it is packed into a board's logic units.
struct FpgaArea {
  /// Intel's ALUTs, or AMD's LUTs.
  double luts = 0;
  double registers = 0;
  double ram_blocks = 0;
  double dsps = 0;

  void add(const FpgaArea& part, double count = 1) {
    luts += part.luts * count;
    registers += part.registers * count;
    ram_blocks += part.ram_blocks * count;
    dsps += part.dsps * count;
  }
};

/// The operators of one arithmetic type.
struct OperatorCosts {
  FpgaArea multiply_add;
  FpgaArea multiply;
  FpgaArea add;
  FpgaArea conversion;
};

/// What a family's compiler builds for each thing that a problem file counts.
struct FpgaCosts {
  OperatorCosts fp16;
  OperatorCosts fp32;
  OperatorCosts fp64;
  FpgaArea integer_multiply;
  FpgaArea integer_operation;

  /// Load-store units, and what each byte of their width adds.
  FpgaArea load;
  FpgaArea unaligned_load;
  FpgaArea store;
  FpgaArea unaligned_store;
  FpgaArea port_byte;
  /// The path to global memory, and what each load-store unit adds to it.
  FpgaArea interconnect;
  FpgaArea interconnect_port;

  /// Control of one copy of the pipeline; what work-items add to it; what each SIMD lane adds.
  FpgaArea pipeline;
  FpgaArea ndrange;
  FpgaArea simd_lane;
};

struct FpgaFabric {
  /// In the board's logic units.
  double logic_per_lut = 0;
  double logic_per_register = 0;
  /// A RAM block at its widest. Half the width gives twice the depth.
  double ram_width_bits = 0;
  double ram_depth = 0;
  /// The fastest kernel clock at which RAM can run at twice that clock; 0 if it never does.
  double double_pump_mhz = 0;
  /// Work-groups in flight in an NDRange pipeline, each with its own local memory.
  double private_copies = 0;
};

}  // namespace cltune
