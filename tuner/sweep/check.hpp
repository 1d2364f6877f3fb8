#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tuner/measure/statistics.hpp"
#include "tuner/measure/worker_pool.hpp"
#include "tuner/sweep/sweep.hpp"
#include "tuner/sweep/winner_query.hpp"

namespace cltune {

enum class CheckStatus : std::uint8_t {
  ok,
  /// The winner is slower, and so is the baseline, by no more than a machine's speed drifts.
  drifted,
  skipped,
  /// The winner has lost against its stored time and against the baseline.
  slower,
  /// Both are slower, after a change of driver or kernel or by more than drift explains.
  all_slower,
  wrong,
  /// It did not build or run.
  failed,
};

[[nodiscard]] std::string name_of(CheckStatus status);

struct CheckOptions {
  /// With no problem, all that are stored.
  WinnerQuery query;
  /// As shares: 0.1 is 10%. The default drift is 0.5 on a CPU and 0 elsewhere.
  double tolerance = 0.1;
  std::optional<double> drift;
  Timeouts timeouts;
};

/// One timing of a winner, and of its baseline in the same rounds.
struct CheckTiming {
  double time_ms = 0;
  Interval interval;
  std::optional<double> baseline_ms;
};

struct CheckedWinner {
  Result stored;
  /// This machine's device; empty if it has no such device.
  std::optional<Target> target;
  CheckStatus status = CheckStatus::skipped;
  std::string message;
  /// The kernel or the problem differs from the one that was tuned.
  bool is_edited = false;
  std::optional<CheckTiming> timing;
  std::size_t attempts = 0;

  [[nodiscard]] bool has_failed() const { return status > CheckStatus::skipped; }
  // The new time over the stored one, of the winner and of the baseline.
  [[nodiscard]] std::optional<double> slowdown() const;
  [[nodiscard]] std::optional<double> baseline_slowdown() const;
};

struct CheckReport {
  std::vector<CheckedWinner> winners;

  [[nodiscard]] std::size_t checked() const;
  [[nodiscard]] std::size_t failed() const;
  [[nodiscard]] bool has_passed() const { return checked() > 0 && failed() == 0; }
};

/// What the timing of a correct winner means. It needs its `target` and `timing`.
[[nodiscard]] CheckStatus judge_timing(const CheckedWinner& winner, const CheckOptions& options);

/// Verifies and times each stored winner on those of the devices that are its own, whatever their
/// driver. Stores nothing. Only the observer's on_note() is called. Throws InputError.
[[nodiscard]] CheckReport check_winners(const Store& store, const std::vector<Device>& devices,
                                        const CheckOptions& options, SweepObserver& observer);

}  // namespace cltune
