#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "tuner/estimate/board.hpp"
#include "tuner/support/error.hpp"

namespace cltune {

/// Why a compile failed.
enum class CompileFailure : std::uint8_t {
  does_not_fit,
  /// Timing, or routing.
  failed_timing,
  /// The source, or the compiler itself.
  compiler_error,
  /// A missing licence, a full disk, too little memory: nothing that the design is to blame for.
  machine_fault,
};

/// What one file written by a vendor's compiler says, in that file's own units.
struct Report {
  enum class Kind : std::uint8_t { estimate, fitted, fitted_kernels, clock, placeholder, failed };

  Kind kind = Kind::estimate;
  /// "aoc summary.json", "v++ system estimate".
  std::string format;
  /// "ALM", "ALUT", "LUT", or "percent", which then applies to all four resources.
  std::string logic_unit;
  /// time_ms is never set.
  FpgaFigures figures;
  /// The clock that the kernel really runs at.
  std::optional<double> clock_mhz;
  /// RAM is counted in AMD's 36 Kb tiles, each of which is two 18 Kb blocks.
  bool ram_in_tiles = false;
  /// Blocks that hold the "fractional" DSPs, which the total in `figures` leaves out.
  double packed_dsps = 0;
  /// The file says 0 DSPs, and its format is known to say so of designs that have thousands.
  bool dsps_in_doubt = false;

  /// For Kind::failed.
  std::optional<CompileFailure> failure;
  /// The name of the resource that ran out, as in kFpgaResources, if the log tells.
  std::string exhausted_resource;
  /// The compiler's own words.
  std::string message;
};

/// "fitted-kernels".
[[nodiscard]] std::string_view name_of(Report::Kind kind);
/// "does_not_fit".
[[nodiscard]] std::string_view name_of(CompileFailure failure);

/// The file is in no known format, as opposed to being a damaged report.
class UnknownReport : public InputError {
 public:
  using InputError::InputError;
};

/// A larger file is not taken for a report.
inline constexpr std::size_t kMaxReportBytes = std::size_t{128} << 20;

/// Reads a report or a log, told apart by content. Throws InputError, naming the file and the
/// cause, if it is truncated or unknown.
[[nodiscard]] Report read_report(const std::filesystem::path& path);

/// The same for text with "\n" line ends. Its errors name no file.
[[nodiscard]] Report parse_report(std::string_view text);

/// The failure that a compiler's output tells of, as a report of Kind::failed; empty if none.
[[nodiscard]] std::optional<Report> find_failure(const std::string& log);

/// The report's figures for the whole chip, shell included, in the board's units. fmax_mhz is the
/// real clock where the report has one. A count in doubt is left out. Note that a csynth report is
/// of one compute unit.
[[nodiscard]] FpgaFigures on_board(const Report& report, const Board& board);

}  // namespace cltune
