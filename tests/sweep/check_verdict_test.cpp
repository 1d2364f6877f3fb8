#include <doctest/doctest.h>

#include "tuner/sweep/check.hpp"

namespace cltune {
namespace {

/// Stored at 1 ms, with a baseline of 4 ms.
CheckedWinner timed_again(double time_ms, double baseline_ms, const std::string& type = "cpu") {
  const Target target{.type = type, .driver = "1"};
  return {.stored = {.study = {.target = target},
                     .time_ms = 1,
                     .time_low_ms = 0.98,
                     .time_high_ms = 1.02,
                     .baseline_ms = 4},
          .target = target,
          .timing = CheckTiming{time_ms, {0.98 * time_ms, 1.02 * time_ms}, baseline_ms}};
}

TEST_CASE("a slowdown counts only beyond the intervals and the tolerance") {
  CHECK(judge_timing(timed_again(0.5, 4), {}) == CheckStatus::ok);
  CHECK(judge_timing(timed_again(1.12, 4), {}) == CheckStatus::ok);
  CHECK(judge_timing(timed_again(1.0, 1), {}) == CheckStatus::ok);
  CHECK(judge_timing(timed_again(1.2, 4), {}) == CheckStatus::slower);
  CHECK(judge_timing(timed_again(1.2, 4), {.tolerance = 0.25}) == CheckStatus::ok);
}

TEST_CASE("the baseline excuses a CPU's drift, and nothing else") {
  CheckedWinner winner = timed_again(1.4, 5.6);
  CHECK(judge_timing(winner, {}) == CheckStatus::drifted);
  CHECK(judge_timing(winner, {.drift = 0}) == CheckStatus::all_slower);
  CHECK(judge_timing(timed_again(2, 8), {}) == CheckStatus::all_slower);
  CHECK(judge_timing(timed_again(1.4, 5.6, "gpu"), {}) == CheckStatus::all_slower);
  winner.is_edited = true;
  CHECK(judge_timing(winner, {}) == CheckStatus::all_slower);
  winner.is_edited = false;
  winner.target->driver = "2";
  CHECK(judge_timing(winner, {}) == CheckStatus::all_slower);
}

TEST_CASE("versions compare as numbers") {
  CHECK(version_order("550.54.15") < version_order("550.127.05"));
  CHECK(version_order("1.9") < version_order("1.010"));
  CHECK(version_order("3.1+debian") < version_order("3.1.1"));
  CHECK(version_order("99999999999999999999") < version_order("100000000000000000000"));
}

}  // namespace
}  // namespace cltune
