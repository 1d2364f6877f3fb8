#include "tuner/search/annealing_search.hpp"

#include <cmath>
#include <iterator>

#include "tuner/search/mutation.hpp"

namespace cltune {
namespace {

constexpr std::size_t kScoutingTrials = 8;
constexpr std::size_t kStepsPerRound = 60;
constexpr double kFirstTemperature = 0.5;
constexpr double kCoolingPerStep = 0.93;
constexpr int kStepAttempts = 48;

}  // namespace

double AnnealingSearch::temperature() const {
  // Scaled by the spread of the times, since one space spans a tenth and another a hundredfold.
  const auto median = std::next(ranking().begin(), std::ssize(ranking()) / 2);
  const double spread = std::log(median->first / ranking().begin()->first);
  return kFirstTemperature * spread * std::pow(kCoolingPerStep, steps_in_round_);
}

void AnnealingSearch::tell(const Config& config, std::optional<double> time) {
  StepwiseStrategy::tell(config, time);
  if (ranking().empty()) return;
  if (ranking().size() <= kScoutingTrials || ++steps_in_round_ == kStepsPerRound) {
    position_ = *ranking().begin();
    steps_in_round_ = 0;
    return;
  }
  if (!time) return;
  // The Metropolis rule, in a form that holds at a temperature of zero.
  const double tolerated = -temperature() * std::log(1 - random().fraction());
  if (std::log(*time / position_->first) <= tolerated) position_.emplace(*time, config);
}

std::optional<Config> AnnealingSearch::choose() {
  if (auto start = free_start()) return start;
  if (!position_ || ranking().size() + pending().size() < kScoutingTrials) {
    if (auto scout = free_random_config()) return scout;
  }
  if (!position_) return std::nullopt;
  Config from = position_->second;
  for (int attempt = 0; attempt < kStepAttempts; ++attempt) {
    std::optional<Config> step = mutate(space(), from, random());
    if (!step) continue;
    if (is_free(*step)) return step;
    // Where all around has been tried, the walk passes through it.
    if (attempt >= kStepAttempts / 2) from = std::move(*step);
  }
  return free_random_config();
}

}  // namespace cltune
