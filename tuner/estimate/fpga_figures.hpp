#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace cltune {

/// What is known of an FPGA design. Resources are of the whole chip, the board's shell included,
/// in the board's units: ALMs or LUTs, and its smallest RAM blocks.
struct FpgaFigures {
  std::optional<double> logic;
  std::optional<double> registers;
  std::optional<double> ram_blocks;
  std::optional<double> dsps;
  std::optional<double> fmax_mhz;
  std::optional<double> time_ms;
};

struct FpgaFigure {
  /// As in JSON and in the store.
  std::string_view name;
  std::optional<double> FpgaFigures::*member;
};

inline constexpr std::array<FpgaFigure, 4> kFpgaResources{{{"logic", &FpgaFigures::logic},
                                                           {"registers", &FpgaFigures::registers},
                                                           {"ram_blocks", &FpgaFigures::ram_blocks},
                                                           {"dsps", &FpgaFigures::dsps}}};

inline constexpr std::array<FpgaFigure, 6> kFpgaFigures{{kFpgaResources[0],
                                                         kFpgaResources[1],
                                                         kFpgaResources[2],
                                                         kFpgaResources[3],
                                                         {"fmax_mhz", &FpgaFigures::fmax_mhz},
                                                         {"time_ms", &FpgaFigures::time_ms}}};

}  // namespace cltune
