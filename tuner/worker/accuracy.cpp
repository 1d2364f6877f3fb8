#include "tuner/worker/accuracy.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "tuner/measure/statistics.hpp"

namespace cltune {

double typical_magnitude(std::vector<double> values) {
  std::erase_if(values, [](double value) { return value == 0 || !std::isfinite(value); });
  for (double& value : values) value = std::abs(value);
  return values.empty() ? 0 : median(std::move(values));
}

LargestError largest_error(const Array& got, const Array& precise) {
  LargestError largest;
  double scale = 0;
  for (std::size_t i = 0, count = got.count(); i < count; ++i) {
    const double ours = got.get(i);
    const double right = precise.get(i);
    if (std::isfinite(right)) scale = std::max(scale, std::abs(right));
    if (ours == right || (std::isnan(ours) && std::isnan(right))) continue;
    const double distance = std::abs(ours - right);
    if (!std::isfinite(distance)) return {std::numeric_limits<double>::infinity(), i};
    if (distance > largest.error) largest = {distance, i};
  }
  if (largest.error > 0) largest.error /= scale;
  return largest;
}

}  // namespace cltune
