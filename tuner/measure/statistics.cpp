#include "tuner/measure/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace cltune {

double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

Interval median_interval(std::vector<double> samples) {
  std::ranges::sort(samples);
  // The count of samples below the median is Binomial(n, 1/2): drop from each end while the tail
  // stays within 2.5%.
  const auto n = static_cast<double>(samples.size());
  const auto chance_of = [&](double k) {
    return std::exp(std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1) -
                    n * std::log(2.0));
  };
  std::size_t dropped = 0;
  for (double tail = chance_of(0); 2 * (dropped + 1) < samples.size(); ++dropped) {
    tail += chance_of(static_cast<double>(dropped + 1));
    if (tail > 0.025) break;
  }
  return {samples[dropped], samples[samples.size() - 1 - dropped]};
}

std::size_t fastest_series(const std::vector<std::vector<double>>& series) {
  std::size_t fastest = 0;
  for (std::size_t rival = 1; rival < series.size(); ++rival) {
    std::vector<double> ratios = series[rival];
    for (std::size_t round = 0; round < ratios.size(); ++round) {
      ratios[round] /= series[fastest][round];
    }
    if (median(ratios) < 1) fastest = rival;
  }
  return fastest;
}

}  // namespace cltune
