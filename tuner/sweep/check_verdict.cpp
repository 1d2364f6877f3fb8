#include <algorithm>
#include <array>

#include "tuner/sweep/check.hpp"

namespace cltune {

std::string name_of(CheckStatus status) {
  constexpr std::array kNames{"ok",         "drifted", "skipped", "slower",
                              "all_slower", "wrong",   "failed"};
  return kNames.at(static_cast<std::size_t>(status));
}

std::optional<double> CheckedWinner::slowdown() const {
  return timing ? std::optional(timing->time_ms / stored.time_ms.value()) : std::nullopt;
}

std::optional<double> CheckedWinner::baseline_slowdown() const {
  if (!timing || !timing->baseline_ms || stored.baseline_ms.value_or(0) <= 0) return std::nullopt;
  return *timing->baseline_ms / *stored.baseline_ms;
}

std::size_t CheckReport::checked() const {
  return winners.size() - std::ranges::count(winners, CheckStatus::skipped, &CheckedWinner::status);
}

std::size_t CheckReport::failed() const {
  return std::ranges::count_if(winners, &CheckedWinner::has_failed);
}

CheckStatus judge_timing(const CheckedWinner& winner, const CheckOptions& options) {
  constexpr double kCpuDrift = 0.5;
  // What starting a kernel varies by from one process to the next, however often it is timed.
  constexpr double kCpuJitterMs = 0.02;
  constexpr double kOtherJitterMs = 0.001;
  const Target& target = winner.target.value();
  const bool is_cpu = target.type == "cpu";
  const double least_slowdown =
      (winner.timing.value().interval.low - (is_cpu ? kCpuJitterMs : kOtherJitterMs)) /
      winner.stored.time_high_ms.value();
  if (least_slowdown <= 1 + options.tolerance) return CheckStatus::ok;
  if (least_slowdown > (1 + options.tolerance) * winner.baseline_slowdown().value_or(1)) {
    return CheckStatus::slower;
  }
  // A new driver or an edit may slow every config, so then the baseline excuses nothing.
  const bool has_changed = winner.is_edited || target.driver != winner.stored.study.target.driver;
  const double drift = has_changed ? 0 : options.drift.value_or(is_cpu ? kCpuDrift : 0);
  return least_slowdown <= 1 + drift ? CheckStatus::drifted : CheckStatus::all_slower;
}

}  // namespace cltune
