#include <algorithm>

#include "tuner/api/boundary.hpp"
#include "tuner/api/state.hpp"

namespace cltune::v1 {
namespace {

const Result& result_of(const Winner& winner) {
  return *detail::Access::state(winner)->result;
}

Plan plan_in(const cltune::Problem& problem, const Result& result) {
  const Study& study = result.study;
  const auto has_value = [&](const CaseField& field) {
    return find_value(study.the_case, field.name) != nullptr;
  };
  if (std::ranges::all_of(problem.case_fields, has_value)) {
    const Space space(problem, study.the_case, study.target);
    const auto config = config_of(space.axes(), result.winner->config);
    if (config && space.broken_by(*config) == nullptr) return plan_of(space, *config);
  }
  throw InputError(
      fmt::format("{} is not a config of {}", describe(result.winner->config), problem.name));
}

Plan plan_of_winner(const Winner& winner) {
  return detail::with_public_errors([&] {
    const detail::ReportState& owner = *detail::Access::state(winner)->owner;
    const Result& result = result_of(winner);
    if (owner.problem) return plan_in(*owner.problem, result);
    return plan_in(Store(owner.database, Store::Access::read).problem_of(result.study), result);
  });
}

}  // namespace

Values detail::spelled(const NamedValues& values) {
  Values texts;
  for (const auto& [name, value] : values) texts[name] = value.to_string();
  return texts;
}

std::vector<Winner> Report::winners() const {
  const auto& state = detail::Access::state(*this);
  std::vector<Winner> found;
  for (const Result& result : state->report.results) {
    if (!result.winner || !result.time_ms) continue;
    found.push_back(detail::Access::make<Winner>(detail::WinnerState{state, &result}));
  }
  return found;
}

std::vector<std::string> Report::failures() const {
  return detail::Access::state(*this)->report.failures;
}

bool Report::interrupted() const {
  return detail::Access::state(*this)->report.interrupted;
}

std::size_t Report::stale() const {
  return detail::Access::state(*this)->stale;
}

std::string Winner::problem() const {
  return result_of(*this).study.problem;
}

std::string Winner::device() const {
  return result_of(*this).study.target.name;
}

std::string Winner::driver() const {
  return result_of(*this).study.target.driver;
}

Values Winner::case_values() const {
  return detail::spelled(result_of(*this).study.the_case);
}

Values Winner::config() const {
  return detail::spelled(result_of(*this).winner->config);
}

double Winner::time_ms() const {
  return *result_of(*this).time_ms;
}

std::optional<std::pair<double, double>> Winner::interval_ms() const {
  const Result& result = result_of(*this);
  if (!result.time_low_ms || !result.time_high_ms) return std::nullopt;
  return std::pair(*result.time_low_ms, *result.time_high_ms);
}

std::string Winner::time_source() const {
  return name_of(result_of(*this).source);
}

bool Winner::verified() const {
  const Result& result = result_of(*this);
  if (result.fpga && result.fpga->verified_on.empty()) return false;
  return result.study.verified_by != Verification::none;
}

std::string Winner::objective() const {
  return name_of(result_of(*this).objective);
}

std::string Winner::meter() const {
  const std::optional<EnergySummary>& energy = result_of(*this).energy;
  return energy ? energy->meter : "";
}

std::optional<double> Winner::energy_mj() const {
  const std::optional<EnergySummary>& energy = result_of(*this).energy;
  return energy ? std::optional(energy->winner.energy_mj()) : std::nullopt;
}

std::optional<double> Winner::power_w() const {
  const std::optional<EnergySummary>& energy = result_of(*this).energy;
  return energy ? std::optional(energy->winner.power_w) : std::nullopt;
}

std::optional<double> Winner::idle_power_w() const {
  const std::optional<EnergySummary>& energy = result_of(*this).energy;
  return energy ? energy->idle_w : std::nullopt;
}

std::vector<FrontPoint> Winner::front() const {
  const std::optional<EnergySummary>& energy = result_of(*this).energy;
  if (!energy) return {};
  std::vector<FrontPoint> points;
  points.reserve(energy->points.size());
  for (const EnergyPoint& point : pareto_front(energy->points)) {
    points.push_back(
        {detail::spelled(point.config), point.run_ms, point.energy_mj(), point.power_w});
  }
  return points;
}

std::string Winner::defines() const {
  return plan_of_winner(*this).program.macros;
}

std::string Winner::program() const {
  return plan_of_winner(*this).program.text();
}

std::string Winner::build_options() const {
  return plan_of_winner(*this).program.options;
}

std::vector<Launch> Winner::launches() const {
  const Plan plan = plan_of_winner(*this);
  std::vector<Launch> sizes;
  sizes.reserve(plan.launches.size());
  for (const cltune::Launch& launch : plan.launches)
    sizes.push_back({launch.kernel, launch.global, launch.local});
  return sizes;
}

}  // namespace cltune::v1
