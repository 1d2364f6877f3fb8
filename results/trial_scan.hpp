#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tuner/space/trial.hpp"

namespace cltune {

/// A stored date's digits as one number, which sorts as the date does.
[[nodiscard]] std::uint64_t moment_of(std::string_view date);

/// The little of a study's trials that can be read a million at a time.
struct TrialScan {
  struct Mark {
    std::int64_t id = 0;
    Status status = Status::ok;
    std::optional<double> time_ms;
    /// See moment_of().
    std::uint64_t moment = 0;
  };
  /// A trial that stands for another device's winner. See kGuestStage.
  struct Guest {
    std::int64_t id = 0;
    /// The plan key of that winner.
    std::string home_plan;
    bool is_exact = false;
    Status status = Status::ok;
    std::optional<double> time_ms;
  };
  /// The latest trial of each plan, the oldest first.
  std::vector<Mark> trials;
  std::vector<Guest> guests;
};

}  // namespace cltune
