#include "tuner/search/stopping.hpp"

#include <algorithm>
#include <cmath>

namespace cltune {
namespace {

/// A smaller gain may be noise, and is not worth waiting for.
constexpr double kRealGain = 0.02;
constexpr std::size_t kPatience = 60;
constexpr std::size_t kPatienceWithPriors = 15;
constexpr double kLeastCorrelation = 0.4;
constexpr double kLeastForetoldSpeed = 0.85;

}  // namespace

void StoppingRule::record(std::optional<double> time, std::optional<double> prior_speed) {
  ++trials_;
  if (time && (!mark_ || *time < *mark_ * (1 - kRealGain))) {
    mark_ = time;
    trials_at_mark_ = trials_;
  }
  if (prior_speed) foretold_.push_back({*prior_speed, time ? 1 / *time : 0});
}

// They did if their favourites came close to the best, and what they liked less was slower.
bool StoppingRule::priors_proved_good() const {
  constexpr std::size_t kFavourites = 5;
  if (foretold_.size() < 2 * kFavourites) return false;
  std::vector<Foretold> sorted = foretold_;
  std::ranges::stable_sort(sorted, std::ranges::greater(), &Foretold::expected);
  const auto fastest_favourite =
      std::ranges::max_element(sorted.begin(), sorted.begin() + kFavourites, {}, &Foretold::speed);
  if (fastest_favourite->speed * *mark_ < kLeastForetoldSpeed) return false;

  Foretold mean;
  for (const Foretold& each : sorted) {
    mean.expected += each.expected / static_cast<double>(sorted.size());
    mean.speed += each.speed / static_cast<double>(sorted.size());
  }
  Foretold squares;
  double products = 0;
  for (const Foretold& each : sorted) {
    products += (each.expected - mean.expected) * (each.speed - mean.speed);
    squares.expected += std::pow(each.expected - mean.expected, 2);
    squares.speed += std::pow(each.speed - mean.speed, 2);
  }
  return products > kLeastCorrelation * std::sqrt(squares.expected * squares.speed);
}

bool StoppingRule::is_met() const {
  if (!mark_) return false;
  const std::size_t barren = trials_ - trials_at_mark_;
  return barren >= kPatience || (barren >= kPatienceWithPriors && priors_proved_good());
}

}  // namespace cltune
