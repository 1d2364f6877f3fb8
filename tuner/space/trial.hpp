#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tuner/support/json_fwd.hpp"

namespace cltune {

enum class Status : std::uint8_t {
  ok,
  wrong,
  build_failed,
  launch_failed,
  crashed,
  timed_out,
  /// The machine failed, not the config: such an outcome is never stored.
  machine_fault,
};

inline constexpr std::array kStoredStatuses{Status::ok,           Status::wrong,
                                            Status::build_failed, Status::launch_failed,
                                            Status::crashed,      Status::timed_out};

/// Where a number came from, the least trustworthy first.
enum class Source : std::uint8_t { modelled, compiler, measured };

[[nodiscard]] std::string name_of(Status status);
[[nodiscard]] std::string name_of(Source source);
// These throw Error for an unknown name.
[[nodiscard]] Status parse_status(std::string_view name);
[[nodiscard]] Source parse_source(std::string_view name);

/// Marks a trial as another device's winner, or the nearest to it. See time_guests().
inline constexpr std::string_view kGuestStage = "guest";

struct Observation {
  /// Such as "build", "run" or "confirm".
  std::string stage;
  /// With its unit: "time_ms".
  std::string metric;
  double value = 0;
  Source source = Source::measured;
};

/// What became of one config.
struct Outcome {
  Status status = Status::ok;
  /// Why it failed: the build log, the first wrong element, the signal.
  std::string message;
  std::vector<Observation> observations;

  /// The latest value of the metric in the stage.
  [[nodiscard]] std::optional<double> find(std::string_view stage, std::string_view metric) const;
  /// The time that ranks it in a search; empty unless it is ok.
  [[nodiscard]] std::optional<double> time_ms() const;
};

void to_json(Json& json, const Outcome& outcome);
void from_json(const Json& json, Outcome& outcome);

}  // namespace cltune
