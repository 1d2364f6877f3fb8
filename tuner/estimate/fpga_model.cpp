#include "tuner/estimate/fpga_model.hpp"

#include <algorithm>
#include <cmath>

#include "tuner/estimate/fpga_area.hpp"

namespace cltune {
namespace {

// Rules of thumb, none confirmed on a board; docs/fpga-model.md lists them.

/// What refresh and turning the bus around leave of the peak bandwidth.
constexpr double kStreamingEfficiency = 0.9;
/// What is left of that to the narrowest accesses, which must be merged into words.
constexpr double kNarrowEfficiency = 0.5;
/// And to accesses that straddle words.
constexpr double kUnalignedEfficiency = 0.6;
/// Time added by each doubling of the load-store units that share a bank.
constexpr double kContentionPerDoubling = 0.1;
/// Starting the kernel, and filling and draining its pipeline.
constexpr double kStartCycles = 1000;

double cycles_to_ms(double cycles, double fmax_mhz) {
  return cycles / (fmax_mhz * 1e3);
}

double access_efficiency(const PortOf<double>& port, const Board& board) {
  const double filled = std::min(1.0, port.bytes / board.memory_word_bytes);
  return std::lerp(kNarrowEfficiency, 1.0, filled) * (port.aligned != 0 ? 1 : kUnalignedEfficiency);
}

/// In bytes per millisecond. Traffic is taken to be shared among the ports by their widths.
double reachable_bandwidth(const Hardware& hardware, const Board& board, double fmax_mhz) {
  double units = 0;
  double bytes = 0;
  double bus_bytes = 0;
  for (const PortOf<double>& port : hardware.ports) {
    if (port.bytes == 0) continue;
    const double count = port.count * hardware.copies;
    units += count;
    bytes += count * port.bytes;
    bus_bytes += count * port.bytes / access_efficiency(port, board);
  }
  const double cycles_per_ms = fmax_mhz * 1e3;
  const double bank_rate =
      std::min(kStreamingEfficiency * board.bandwidth_gb_per_s * 1e6 / board.memory_banks,
               board.memory_word_bytes * cycles_per_ms);
  if (units == 0) return bank_rate * board.memory_banks;
  const double banks = std::min(board.memory_banks, units * board.interleaved_banks);
  const double contention = 1 + kContentionPerDoubling * std::log2(std::max(1.0, units / banks));
  return std::min(bank_rate * banks * (bytes / bus_bytes) / contention, bytes * cycles_per_ms);
}

/// The fuller the chip, the longer the wires. Its scarcest resource decides.
double clock_for(const FpgaFigures& figures, const Board& board) {
  double fullest = 0;
  for (const FpgaFigure& resource : kFpgaResources) {
    fullest = std::max(fullest, (figures.*resource.member).value_or(0) /
                                    (board.capacity.*resource.member).value_or(1));
  }
  return std::lerp(board.fmax_empty_mhz, board.fmax_full_mhz, std::min(fullest, 1.0));
}

}  // namespace

FpgaFigures model_design(const Hardware& hardware, const Board& board) {
  const auto [area, double_pumped] = build_design(hardware, board);
  const FpgaFabric& fabric = board.fabric;
  const double logic =
      area.luts * fabric.logic_per_lut + area.registers * fabric.logic_per_register;

  FpgaFigures figures;
  figures.logic = std::ceil(logic + board.shell.logic.value_or(0));
  figures.registers = std::ceil(area.registers + board.shell.registers.value_or(0));
  figures.ram_blocks = std::ceil(area.ram_blocks + board.shell.ram_blocks.value_or(0));
  figures.dsps = std::ceil(area.dsps + board.shell.dsps.value_or(0));

  double fmax_mhz = clock_for(figures, board);
  if (double_pumped) fmax_mhz = std::min(fmax_mhz, fabric.double_pump_mhz);
  figures.fmax_mhz = fmax_mhz;
  figures.time_ms = model_time(hardware, board, fmax_mhz).time_ms;
  return figures;
}

ModelledTime model_time(const Hardware& hardware, const Board& board, double fmax_mhz) {
  const double pipeline_ms = cycles_to_ms(hardware.cycles, fmax_mhz);
  const double memory_ms = hardware.traffic_bytes / reachable_bandwidth(hardware, board, fmax_mhz);
  return {std::max(pipeline_ms, memory_ms) + cycles_to_ms(kStartCycles, fmax_mhz),
          memory_ms > pipeline_ms};
}

double least_time_ms(const Hardware& hardware, const Board& board, double fmax_mhz) {
  return std::max(cycles_to_ms(hardware.cycles, fmax_mhz),
                  hardware.traffic_bytes / (board.bandwidth_gb_per_s * 1e6));
}

FpgaFigures untrained_error() {
  // The 80th percentile on the worst of three benchmarks, rounded up (bench_fpga_model). Their data
  // has no registers, so the factor for logic, which holds them, stands in.
  return {.logic = 2.2,
          .registers = 2.2,
          .ram_blocks = 3.5,
          .dsps = 2.2,
          .fmax_mhz = 1.4,
          .time_ms = 4.8};
}

}  // namespace cltune
