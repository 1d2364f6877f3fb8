#pragma once

#include <string>
#include <vector>

#include "tuner/estimate/fpga_costs.hpp"
#include "tuner/estimate/fpga_figures.hpp"
#include "tuner/space/target.hpp"

namespace cltune {

/// A described FPGA board: one file of spaces/boards/, or a user's.
struct Board {
  /// "Arria 10 GX 1150".
  std::string name;
  /// Its file's name without the extension: "arria10".
  std::string id;
  /// "intel" or "xilinx".
  std::string vendor;
  /// "ALM" or "LUT".
  std::string logic_unit;
  /// Parts of the names that compilers and drivers give to such cards: "a10gx", "u280".
  std::vector<std::string> packages;

  /// The four resources of the whole chip, and what the shell takes of them.
  FpgaFigures capacity;
  FpgaFigures shell;
  /// The share of each resource, shell included, up to which a design can be expected to route.
  FpgaFigures usable_share;

  double bandwidth_gb_per_s = 0;
  double memory_gibibytes = 0;
  /// Each bank of global memory moves one word in a cycle of the kernel's clock.
  double memory_banks = 0;
  double memory_word_bytes = 0;
  /// Over how many banks one buffer is spread.
  double interleaved_banks = 0;

  /// A kernel's usual clock on an empty chip, and on a full one.
  double fmax_empty_mhz = 0;
  double fmax_full_mhz = 0;

  FpgaFabric fabric;
  FpgaCosts costs;

  /// How long a full compile usually takes, and the most memory that it needs.
  double compile_hours = 0;
  double compile_gibibytes = 0;

  /// Changes with any figure that the model uses.
  std::string fingerprint;

  /// The most of each resource that a design may take, shell included.
  [[nodiscard]] FpgaFigures usable() const;

  /// The board as problem files see it: type "fpga", its vendor as vendor and runtime, half and
  /// double arithmetic, and its memories' sizes. Platform and driver are left empty.
  [[nodiscard]] Target target() const;
};

[[nodiscard]] std::vector<Board> builtin_boards();

/// By name or id, an unambiguous part of one (ignoring case, spaces and hyphens), or a file.
/// Empty text means the Arria 10. Throws InputError.
[[nodiscard]] Board load_board(const std::string& name_or_path);

}  // namespace cltune
