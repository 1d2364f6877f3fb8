#include "tuner/estimate/estimator.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <utility>

#include "tuner/estimate/occupancy.hpp"
#include "tuner/estimate/register_model.hpp"
#include "tuner/estimate/time_model.hpp"

namespace cltune {
namespace {

/// By how much a bound must exceed the best measured time: for noise, and for a probe that was
/// slow.
constexpr double kMeasuredMargin = 1.1;
/// Before any trial, the bet is that some config comes this near to the least bound.
constexpr double kUnmeasuredMargin = 4;
/// What a launch may cost beyond its work, which is all that small cases take.
constexpr double kLaunchAllowanceMs = 0.02;
/// The expected time is no bound, so it prunes only after this many trials have tested it.
constexpr std::size_t kLeastTrialsToExpect = 20;
constexpr double kExpectedMargin = 1.15;
constexpr std::size_t kMostSampledConfigs = 20'000;

std::optional<Architecture> architecture_of(const Target& target) {
  if (target.type != "gpu" || target.emulated) return std::nullopt;
  return find_architecture(target.architecture);
}

std::optional<double> hinted_private_bytes(const std::vector<Workload>& workloads) {
  std::optional<double> most;
  for (const Workload& workload : workloads) most = std::max(most, workload.private_bytes);
  return most;
}

}  // namespace

struct Estimator::State {
  /// A build's figures. Only some drivers tell each.
  struct BuildReport {
    bool is_timed = false;
    std::optional<double> registers;
    std::optional<double> spilled_bytes;
    std::optional<double> private_bytes;
    std::optional<double> local_bytes;
  };

  State(const Space& space, const Limits& device_limits, const Rates& rates)
      : limits(device_limits),
        architecture(architecture_of(space.target())),
        needs(space),
        workloads(space, architecture),
        times(space, architecture, rates),
        registers(space.axes()) {}

  [[nodiscard]] const BuildReport* report_of(ConfigView config) {
    if (reports.empty()) return nullptr;
    key.assign(config.begin(), config.end());
    const auto found = reports.find(key);
    return found == reports.end() ? nullptr : &found->second;
  }

  /// Splits a demand for registers into those that fit and the spills.
  [[nodiscard]] Allocation allocate(double demand, std::int64_t work_group) const {
    if (!architecture) return {};
    const auto budget = static_cast<double>(register_budget(*architecture, work_group));
    const double whole = std::round(demand);
    return {std::min(whole, budget), 4 * std::max(0.0, whole - budget)};
  }

  /// The least that the config can be relied on to take, which is what bounds may rest on.
  [[nodiscard]] Allocation least_allocation(ConfigView config, const Needs& config_needs,
                                            const std::vector<Workload>& loads) {
    const BuildReport* report = report_of(config);
    if (report != nullptr && (report->registers || report->spilled_bytes)) {
      return {report->registers.value_or(0), report->spilled_bytes.value_or(0)};
    }
    const auto demand = registers.predict(config, hinted_private_bytes(loads));
    return allocate(demand ? demand->least : 0, config_needs.work_group);
  }

  /// The bound above which a config cannot win.
  [[nodiscard]] std::optional<double> ceiling_ms() const {
    // The best time may be of a config outside the sample, which must still keep some.
    if (best_ms) return kMeasuredMargin * std::max(*best_ms / trust, least_bound_ms.value_or(0));
    if (least_bound_ms) return kUnmeasuredMargin * *least_bound_ms + kLaunchAllowanceMs;
    return std::nullopt;
  }

  /// Whether it would lose even if it beat its expected time by as much as any trial has.
  [[nodiscard]] bool expects_to_lose(const std::vector<Workload>& loads,
                                     const Timing& timing) const {
    const bool is_described =
        !loads.empty() && std::ranges::all_of(loads, [](const Workload& load) {
          return load.accesses > 0 && load.has_groups && !load.has_other_steps;
        });
    if (!is_described || !architecture || architecture->banks == 0) return false;
    if (timed_configs < kLeastTrialsToExpect || !best_ms || !timing.expected_ms) return false;
    return expectation_trust * *timing.expected_ms > kExpectedMargin * *best_ms;
  }

  Limits limits;
  std::optional<Architecture> architecture;
  NeedsEstimator needs;
  WorkloadEstimator workloads;
  TimeModel times;
  RegisterModel registers;

  std::map<Config, BuildReport> reports;
  Config key;
  std::optional<double> least_bound_ms;
  std::optional<double> best_ms;
  /// Below 1 if a trial has beaten its own bound, as it does where hints overstate the work.
  double trust = 1;
  /// The same for the expected time, and how many configs have been timed.
  double expectation_trust = 1;
  std::size_t timed_configs = 0;
};

Estimator::Estimator(const Space& space, const ConfigList& sample, const Limits& limits,
                     const Rates& rates)
    : state_(std::make_unique<State>(space, limits, rates)) {
  State& state = *state_;
  // Without a measured rate, the least bound may be a small part of the best time.
  if (!state.architecture || !rates.bytes_per_ms) return;
  // Multiples of the golden ratio spread evenly, and fall in step with no parameter.
  const std::size_t count = std::min(sample.size(), kMostSampledConfigs);
  for (std::size_t i = 0; i < count; ++i) {
    const double share = std::fmod(static_cast<double>(i) * std::numbers::phi, 1.0);
    const ConfigView config =
        sample[count == sample.size()
                   ? i
                   : static_cast<std::size_t>(share * static_cast<double>(sample.size()))];
    if (limits.exceeded_by(state.needs.of(config))) continue;
    if (const auto bounds = state.times.of(state.workloads.of(config), {}).bounds) {
      state.least_bound_ms =
          std::min(state.least_bound_ms.value_or(bounds->waves_ms), bounds->waves_ms);
    }
  }
}

Estimator::~Estimator() = default;

Estimate Estimator::estimate(ConfigView config) {
  State& state = *state_;
  Estimate estimate{.needs = state.needs.of(config)};
  const std::vector<Workload>& loads = state.workloads.of(config);
  estimate.private_bytes = hinted_private_bytes(loads);

  Allocation likely;
  const auto demand = state.registers.predict(config, estimate.private_bytes);
  if (demand && state.architecture) {
    likely = state.allocate(demand->likely, estimate.needs.work_group);

    estimate.registers = likely.registers;
    estimate.spilled_bytes = likely.spilled_bytes;
  }
  if (const State::BuildReport* report = state.report_of(config)) {
    likely.local_bytes = report->local_bytes.value_or(0);
    if (report->registers || report->spilled_bytes || report->private_bytes) {
      estimate.register_source = Source::compiler;
      estimate.registers = report->registers;
      estimate.spilled_bytes = report->spilled_bytes;
      estimate.private_bytes = report->private_bytes;
      likely.registers = report->registers.value_or(likely.registers);
      likely.spilled_bytes = report->spilled_bytes.value_or(likely.spilled_bytes);
    }
    estimate.needs.local_bytes =
        std::max<std::int64_t>(estimate.needs.local_bytes, std::llround(likely.local_bytes));
  }

  const Timing timing = state.times.of(loads, likely);
  estimate.occupancy = timing.occupancy;
  estimate.wave_efficiency = timing.wave_efficiency;
  estimate.expected_ms = timing.expected_ms;
  const Allocation least = state.least_allocation(config, estimate.needs, loads);
  if (const auto bounds = state.times.of(loads, least).bounds) {
    estimate.bound_ms = state.trust * bounds->waves_ms;
    estimate.expected_ms = std::max(estimate.expected_ms, estimate.bound_ms);
  }
  return estimate;
}

std::optional<PruningReason> Estimator::prune(ConfigView config) {
  State& state = *state_;
  const Needs needs = state.needs.of(config);
  if (const auto limit = state.limits.exceeded_by(needs)) return {{std::string(*limit), true}};
  const std::optional<double> ceiling_ms = state.ceiling_ms();
  if (!state.architecture || !ceiling_ms) return std::nullopt;
  const std::vector<Workload>& loads = state.workloads.of(config);
  const Timing timing = state.times.of(
      loads, state.best_ms ? state.least_allocation(config, needs, loads) : Allocation());
  const std::optional<TimeBounds>& bounds = timing.bounds;
  if (!bounds) return std::nullopt;
  if (bounds->waves_ms <= *ceiling_ms) {
    if (!state.expects_to_lose(loads, timing)) return std::nullopt;
    return {{"expected time"}};
  }
  if (bounds->roofline_ms > *ceiling_ms) return {{"roofline"}};
  if (bounds->spills_ms > *ceiling_ms) return {{"spills"}};
  if (bounds->occupancy_ms > *ceiling_ms) return {{"occupancy"}};
  return {{"wave quantisation"}};
}

void Estimator::learn(ConfigView config, const Outcome& outcome) {
  State& state = *state_;
  const std::vector<Workload>& loads = state.workloads.of(config);
  const State::BuildReport report{
      false, outcome.find("build", "registers"), outcome.find("build", "spilled_bytes"),
      outcome.find("build", "private_bytes"), outcome.find("build", "local_bytes")};
  // A later build that the driver's cache answered says less, and must not replace the first.
  State::BuildReport& known = state.reports[Config(config.begin(), config.end())];
  for (const auto figure : {&State::BuildReport::registers, &State::BuildReport::spilled_bytes,
                            &State::BuildReport::private_bytes, &State::BuildReport::local_bytes}) {
    known.*figure = std::max(known.*figure, report.*figure);
  }
  const double spilled_bytes = report.spilled_bytes.value_or(0);
  std::optional<double> registers = report.registers;
  if (!registers && spilled_bytes > 0) {
    registers = state.allocate(INFINITY, state.needs.of(config).work_group).registers;
  }
  if (registers) {
    state.registers.learn(config, hinted_private_bytes(loads), *registers + spilled_bytes / 4);
  }

  const std::optional<double> time_ms = outcome.time_ms();
  if (!time_ms || *time_ms <= 0) return;
  state.best_ms = std::min(state.best_ms.value_or(*time_ms), *time_ms);
  const Allocation allocation{report.registers.value_or(0), spilled_bytes};
  const Timing timing = state.times.of(loads, allocation);
  if (!timing.bounds || !timing.expected_ms) return;
  state.trust = std::min(state.trust, *time_ms / timing.bounds->waves_ms);
  state.expectation_trust = std::min(state.expectation_trust, *time_ms / *timing.expected_ms);
  if (!std::exchange(known.is_timed, true)) ++state.timed_configs;
}

}  // namespace cltune
