#pragma once

#include <optional>

#include "tuner/cli/flags.hpp"
#include "tuner/sweep/fpga_setup.hpp"

namespace cltune::cli {

struct FpgaFlags {
  FpgaOptions options;
  std::string level;
  std::string cache;
  std::string launcher;
  std::vector<std::string> sbatch_options;
  bool yes = false;

  void add_board_to(CLI::App& parser);
  void add_all_to(CLI::App& parser);
};

/// What --device, --board and --fpga-level select.
struct Targets {
  std::vector<Device> devices;
  std::optional<FpgaSetup> fpga;
};

/// Without --device, a flag for FPGAs means "fpga".
[[nodiscard]] Targets find_targets(const CommonFlags& common, const FpgaFlags& flags);

}  // namespace cltune::cli
