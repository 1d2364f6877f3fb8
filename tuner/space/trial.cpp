#include "tuner/space/trial.hpp"

#include <algorithm>

#include "tuner/support/error.hpp"
#include "tuner/support/json.hpp"

namespace cltune {
namespace {

constexpr std::array<std::string_view, 7> kStatusNames{
    "ok", "wrong", "build_failed", "launch_failed", "crashed", "timed_out", "machine_fault"};
constexpr std::array<std::string_view, 3> kSourceNames{"modelled", "compiler", "measured"};

template <typename Enum>
Enum parse_enum(const auto& names, std::string_view name, std::string_view what) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw Error("unknown {} \"{}\"", what, name);
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

CLTUNE_JSON_FIELDS(Observation, observation, stage, metric, value, source)
CLTUNE_JSON_FIELDS(Outcome, outcome, status, message, observations)

std::string name_of(Status status) {
  return std::string(kStatusNames.at(static_cast<std::size_t>(status)));
}

std::string name_of(Source source) {
  return std::string(kSourceNames.at(static_cast<std::size_t>(source)));
}

Status parse_status(std::string_view name) {
  return parse_enum<Status>(kStatusNames, name, "status");
}

Source parse_source(std::string_view name) {
  return parse_enum<Source>(kSourceNames, name, "source");
}

std::optional<double> Outcome::find(std::string_view stage, std::string_view metric) const {
  std::optional<double> latest;
  for (const Observation& observation : observations) {
    if (observation.stage == stage && observation.metric == metric) latest = observation.value;
  }
  return latest;
}

std::optional<double> Outcome::time_ms() const {
  return status == Status::ok ? find("run", "time_ms") : std::nullopt;
}

}  // namespace cltune
