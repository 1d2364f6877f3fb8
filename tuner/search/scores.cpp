#include "tuner/search/scores.hpp"

#include <algorithm>
#include <cmath>

namespace cltune {
namespace {

constexpr double kFlooredShare = 0.45;
/// A failure stays clearly worse than the best, even where all that works is equally fast.
constexpr double kHighestFloor = 0.5;
constexpr double kMedianScore = 0.38;
constexpr double kLeastPower = 0.3;
/// A higher power would blow up noise, and the small ways in which priors disagree.
constexpr double kMostPower = 3;
constexpr double kMostPowerWithPriors = 1.5;

}  // namespace

ScoreScale::ScoreScale(const std::vector<double>& times, double power) : power_(power) {
  if (times.empty()) return;
  best_time_ = times.front();
  const auto floored = static_cast<std::size_t>(kFlooredShare * static_cast<double>(times.size()));
  floor_ = std::min(score(times[times.size() - 1 - floored]), kHighestFloor);
}

double ScoreScale::score(std::optional<double> time) const {
  return time ? std::max(std::pow(best_time_ / *time, power_), floor_) : floor_;
}

double spreading_power(const std::vector<double>& times, bool has_priors) {
  if (times.size() < 3) return 1;
  const double gap = std::max(std::log(times[times.size() / 2] / times.front()), 1e-9);
  return std::clamp(-std::log(kMedianScore) / gap, kLeastPower,
                    has_priors ? kMostPowerWithPriors : kMostPower);
}

}  // namespace cltune
