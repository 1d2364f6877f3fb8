#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "tuner/estimate/board.hpp"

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

  /// For Kind::failed.
  std::optional<CompileFailure> failure;
  /// The name of the resource that ran out, as in kFpgaResources, if the log tells.
  std::string exhausted_resource;
  /// The compiler's own words.
  std::string message;
};

/// Reads a report or a log, told apart by content. Throws InputError, naming the file and the
/// cause, if it is truncated or unknown.
[[nodiscard]] Report read_report(const std::filesystem::path& path);

/// The failure that a compiler's output tells of, as a report of Kind::failed; empty if none.
[[nodiscard]] std::optional<Report> find_failure(const std::string& log);

/// The report's figures for the whole chip, shell included, in the board's units. fmax_mhz is the
/// real clock where the report has one.
[[nodiscard]] FpgaFigures on_board(const Report& report, const Board& board);

}  // namespace cltune
