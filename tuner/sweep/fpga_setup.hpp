#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tuner/device/device.hpp"
#include "tuner/estimate/board.hpp"
#include "tuner/fpga/toolchain.hpp"

namespace cltune {

/// How far a design is taken, each level including those before it.
enum class FpgaLevel : std::uint8_t { model, estimate, compile, board };

[[nodiscard]] std::string name_of(FpgaLevel level);
/// Throws InputError.
[[nodiscard]] FpgaLevel parse_fpga_level(const std::string& name);

struct FpgaOptions {
  /// A board's name or file. Empty means the card's or the compiler's, else the default.
  std::string board;
  /// The compiler's name for the board, where several would do.
  std::string package;
  /// Go exactly this far, or fail. Empty means as far as possible.
  std::optional<FpgaLevel> level;
  /// Full compiles per case, cached ones included.
  std::size_t max_compiles = 3;
  /// Empty means the default folder.
  std::filesystem::path cache;
  /// For all compiles together; 0 means what the machine has available. Under Slurm, for each.
  double compile_gibibytes = 0;
  std::optional<int> seed;
  std::vector<std::string> flags;
  /// If set, compiles are Slurm's batch jobs, with these further words for sbatch.
  std::optional<std::vector<std::string>> sbatch_options;
  /// Whether to end once the full compiles are queued, and not wait for them.
  bool detaches = false;
};

/// What this machine has for one board.
struct FpgaSetup {
  FpgaOptions options;
  Board board;
  FpgaLevel level = FpgaLevel::model;
  std::optional<Toolchain> toolchain;
  std::string package;
  std::optional<Device> card;
  /// Where results are checked: the emulator, else a CPU device.
  std::optional<Device> verifier;
  /// Why no higher level is possible; empty at the highest, and when a level was asked for.
  std::string obstacle;

  /// The board, with whatever else decides the results at this level.
  [[nodiscard]] Target target() const;
  /// The level, and why it is no higher.
  [[nodiscard]] std::string describe() const;
};

/// Chooses the board and the highest level. `cards` are the FPGA devices that the user allows.
/// Throws InputError where a choice is ambiguous, and Error if a level asked for is out of reach.
[[nodiscard]] FpgaSetup choose_fpga_setup(const FpgaOptions& options,
                                          const std::vector<Device>& cards,
                                          const std::vector<Device>& all_devices);

}  // namespace cltune
