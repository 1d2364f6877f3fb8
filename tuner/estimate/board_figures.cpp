#include "tuner/estimate/board_figures.hpp"

namespace cltune {
namespace {

/// Far beyond any chip, and small enough that sizes in bytes fit 64 bits.
constexpr double kLargestFigure = 1e9;
constexpr double kSmallestFigure = 0.001;

void list_resources(std::vector<BoardFigure>& list, const std::string& section,
                    FpgaFigures& figures, double least, double most) {
  for (const FpgaFigure& resource : kFpgaResources) {
    std::optional<double>& figure = figures.*resource.member;
    list.push_back({section + "." + std::string(resource.name), &figure.emplace(figure.value_or(0)),
                    least, most});
  }
}

void list_area(std::vector<BoardFigure>& list, const std::string& name, FpgaArea& area) {
  const std::string path = "costs." + name;
  list.push_back({path + ".luts", &area.luts, 0, kLargestFigure});
  list.push_back({path + ".registers", &area.registers, 0, kLargestFigure});
  list.push_back({path + ".ram_blocks", &area.ram_blocks, 0, kLargestFigure, false});
  list.push_back({path + ".dsps", &area.dsps, 0, kLargestFigure, false});
}

void list_operators(std::vector<BoardFigure>& list, const std::string& type, OperatorCosts& costs) {
  list_area(list, type + ".multiply_add", costs.multiply_add);
  list_area(list, type + ".multiply", costs.multiply);
  list_area(list, type + ".add", costs.add);
  list_area(list, type + ".conversion", costs.conversion);
}

void list_costs(std::vector<BoardFigure>& list, FpgaCosts& costs) {
  list_operators(list, "fp16", costs.fp16);
  list_operators(list, "fp32", costs.fp32);
  list_operators(list, "fp64", costs.fp64);
  list_area(list, "integer_multiply", costs.integer_multiply);
  list_area(list, "integer_operation", costs.integer_operation);
  list_area(list, "load", costs.load);
  list_area(list, "unaligned_load", costs.unaligned_load);
  list_area(list, "store", costs.store);
  list_area(list, "unaligned_store", costs.unaligned_store);
  list_area(list, "port_byte", costs.port_byte);
  list_area(list, "interconnect", costs.interconnect);
  list_area(list, "interconnect_port", costs.interconnect_port);
  list_area(list, "pipeline", costs.pipeline);
  list_area(list, "ndrange", costs.ndrange);
  list_area(list, "simd_lane", costs.simd_lane);
}

}  // namespace

std::vector<BoardFigure> figures_of_board(Board& board) {
  std::vector<BoardFigure> list;
  list_resources(list, "capacity", board.capacity, 1, kLargestFigure);
  list_resources(list, "shell", board.shell, 0, kLargestFigure);
  list_resources(list, "usable_share", board.usable_share, kSmallestFigure, 1);
  // The upper ends catch figures in the wrong unit: hertz, or bytes.
  FpgaFabric& fabric = board.fabric;
  list.insert(list.end(),
              {{"memory.bandwidth_gb_per_s", &board.bandwidth_gb_per_s, kSmallestFigure, 1e4},
               {"memory.gibibytes", &board.memory_gibibytes, kSmallestFigure, 1e4},
               {"memory.banks", &board.memory_banks, 1, 1024},
               {"memory.word_bytes", &board.memory_word_bytes, 1, 1024},
               {"memory.interleaved_banks", &board.interleaved_banks, 1, 1024},
               {"fmax_mhz.empty", &board.fmax_empty_mhz, 1, 5000},
               {"fmax_mhz.full", &board.fmax_full_mhz, 1, 5000},
               {"compile.hours", &board.compile_hours, kSmallestFigure, 1000},
               {"compile.gibibytes", &board.compile_gibibytes, kSmallestFigure, 1e4},
               {"fabric.logic_per_lut", &fabric.logic_per_lut, kSmallestFigure, 10},
               {"fabric.logic_per_register", &fabric.logic_per_register, 0, 10},
               {"fabric.ram_width_bits", &fabric.ram_width_bits, 1, 1024},
               {"fabric.ram_depth", &fabric.ram_depth, 1, 1e6},
               {"fabric.double_pump_mhz", &fabric.double_pump_mhz, 0, 5000},
               {"fabric.private_copies", &fabric.private_copies, 1, 1024}});
  list_costs(list, board.costs);
  return list;
}

}  // namespace cltune
