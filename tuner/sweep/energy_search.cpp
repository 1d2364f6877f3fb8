#include "tuner/sweep/energy_search.hpp"

#include <algorithm>
#include <cmath>

namespace cltune {
namespace {

/// The fastest configs are metered first, as the fastest is seldom far from the most frugal.
constexpr std::size_t kFirstMetered = 3;
/// Of the least power seen so far. One case's configs keep the same chip busy with the same work.
constexpr double kLeastPowerShare = 0.6;
constexpr double kTimingNoise = 1.05;
constexpr std::size_t kMostProposalsInVain = 40;

double cost_of(const EnergySearch& search, const EnergySearch::Metered& point) {
  return point.power_w * std::pow(point.run_ms, search.time_exponent);
}

auto cheapest_of(const EnergySearch& search) {
  return std::ranges::min_element(search.metered, {},
                                  [&](const auto& entry) { return cost_of(search, entry.second); });
}

/// Its cost at the power of the cheapest config, which is all that its time can say.
double guessed_cost(const EnergySearch& search, double time_ms) {
  const auto& [config, point] = *cheapest_of(search);
  return cost_of(search, point) *
         std::pow(time_ms / search.times_ms.at(config).value(), search.time_exponent);
}

void meter_one(EnergySearch& search, const Config& config) {
  if (const auto point = search.meter(config)) {
    search.metered[config] = *point;
  } else {
    search.times_ms[config].reset();
  }
}

std::optional<Config> fastest_promising(const EnergySearch& search) {
  std::optional<Config> fastest;
  double least_ms = HUGE_VAL;
  for (const auto& [config, time_ms] : search.times_ms) {
    if (!time_ms || *time_ms >= least_ms || search.metered.contains(config)) continue;
    least_ms = *time_ms;
    fastest = config;
  }
  return search.is_promising(least_ms) ? fastest : std::nullopt;
}

/// The times guide the model as another device's results would, and it learns how far to trust
/// them.
SearchSpace guided_by_times(SearchSpace space, const EnergySearch& search) {
  Prior prior;
  for (const auto& [config, time_ms] : search.times_ms) {
    prior.configs.push_back(config);
    prior.times.push_back(time_ms ? std::optional(std::pow(*time_ms, search.time_exponent))
                                  : std::nullopt);
  }
  space.priors = {prior};
  space.starts.clear();
  space.estimate = nullptr;
  return space;
}

void follow_model(EnergySearch& search, const SearchSpace& given, std::size_t most,
                  std::uint64_t seed) {
  const SearchSpace space = guided_by_times(given, search);
  const std::unique_ptr<Strategy> strategy = make_strategy("auto", space, seed);
  const auto report = [&](const Config& config) {
    const std::optional<double> time_ms = search.times_ms.at(config);
    const auto point = search.metered.find(config);
    strategy->tell(config, !time_ms ? std::nullopt
                                    : std::optional(point != search.metered.end()
                                                        ? cost_of(search, point->second)
                                                        : guessed_cost(search, *time_ms)));
  };
  for (const auto& [config, time_ms] : search.times_ms) {
    if (!time_ms || search.metered.contains(config) || !search.is_promising(*time_ms))
      report(config);
  }
  for (std::size_t in_vain = 0;
       in_vain < kMostProposalsInVain && search.metered.size() < most && !search.is_time_up();) {
    const std::vector<Config> proposed = strategy->ask(1);
    if (proposed.empty()) return;
    const Config& config = proposed.front();
    if (!search.times_ms.contains(config)) {
      search.times_ms[config] = search.time(config);
    }
    const std::optional<double> time_ms = search.times_ms[config];
    const bool is_worth_it = time_ms && search.is_promising(*time_ms);
    if (is_worth_it) meter_one(search, config);
    in_vain = is_worth_it ? 0 : in_vain + 1;
    report(config);
    // The space then shrinks to what has a time, which takes another strategy.
    if (!search.may_time_more() &&
        given.configs.size() > static_cast<double>(search.times_ms.size()))
      return;
  }
}

SearchSpace timed_part(const SearchSpace& space, const EnergySearch& search) {
  ConfigList timed(space.axes.size());
  for (const auto& [config, time_ms] : search.times_ms) timed.push_back(config);
  return {space.axes, {timed}};
}

}  // namespace

bool EnergySearch::is_promising(double time_ms) const {
  if (metered.empty()) return true;
  double least_w = HUGE_VAL;
  for (const auto& [config, point] : metered) least_w = std::min(least_w, point.power_w);
  const double floor_w = std::clamp(idle_w, kLeastPowerShare * least_w, least_w);
  const auto& [config, point] = *cheapest_of(*this);
  return time_ms <= kTimingNoise * times_ms.at(config).value() *
                        std::pow(point.power_w / floor_w, 1 / time_exponent);
}

void EnergySearch::run(const SearchSpace& space, std::size_t most, std::uint64_t seed) {
  const auto meter_fastest = [&](std::size_t count) {
    // However short the time, there must be a winner.
    while (metered.size() < count && (metered.empty() || !is_time_up())) {
      const std::optional<Config> config = fastest_promising(*this);
      if (!config) return;
      meter_one(*this, *config);
    }
  };
  meter_fastest(std::min(most, kFirstMetered));
  if (metered.empty()) return;
  if (may_time_more()) follow_model(*this, space, most, seed);
  if (fastest_promising(*this)) follow_model(*this, timed_part(space, *this), most, seed);
  meter_fastest(most);
}

}  // namespace cltune
