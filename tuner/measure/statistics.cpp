#include "tuner/measure/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace cltune {

namespace {

std::vector<double> ratios_of(std::vector<double> above, const std::vector<double>& below) {
  for (std::size_t round = 0; round < above.size(); ++round) above[round] /= below[round];
  return above;
}

}  // namespace

double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

Interval median_interval(std::vector<double> samples, double confidence) {
  std::ranges::sort(samples);
  // The count of samples below the median is Binomial(n, 1/2): drop from each end while the tail
  // stays within its half of the doubt.
  const auto n = static_cast<double>(samples.size());
  const auto chance_of = [&](double k) {
    return std::exp(std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) -
                    n * std::log(2.0));
  };
  std::size_t dropped = 0;
  for (double tail = chance_of(0); 2 * (dropped + 1) < samples.size(); ++dropped) {
    tail += chance_of(static_cast<double>(dropped + 1));
    if (tail > (1 - confidence) / 2) break;
  }
  return {samples[dropped], samples[samples.size() - 1 - dropped]};
}

std::size_t fastest_series(const std::vector<std::vector<double>>& series) {
  std::size_t fastest = 0;
  for (std::size_t rival = 1; rival < series.size(); ++rival) {
    if (median(ratios_of(series[rival], series[fastest])) < 1) fastest = rival;
  }
  return fastest;
}

bool has_clear_winner(const std::vector<std::vector<double>>& series) {
  // Asked after every round, so each answer must be surer than the whole needs to be.
  constexpr double kConfidence = 0.999;
  constexpr double kTolerableLoss = 0.02;
  const std::vector<double>& fastest = series[fastest_series(series)];
  return std::ranges::all_of(series, [&](const std::vector<double>& rival) {
    return median_interval(ratios_of(rival, fastest), kConfidence).low > 1 - kTolerableLoss;
  });
}

}  // namespace cltune
