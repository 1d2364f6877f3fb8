#include "tuner/split/agreement.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>

#include "tuner/measure/statistics.hpp"
#include "tuner/split/bands.hpp"

namespace cltune {

double typical_magnitude(const BufferPlan& buffer, std::span<const std::byte> bytes) {
  constexpr std::size_t kSamples = 4096;
  const std::size_t stride = ((buffer.count() / kSamples) | 1U) * size_of(buffer.type);
  std::vector<double> magnitudes;
  for (std::size_t at = 0; at < bytes.size(); at += stride) {
    const double magnitude = std::abs(load_element(buffer.type, &bytes[at]));
    if (magnitude > 0 && std::isfinite(magnitude)) magnitudes.push_back(magnitude);
  }
  return magnitudes.empty() ? 0 : median(magnitudes);
}

std::optional<std::string> first_disagreement(const BufferPlan& buffer,
                                              std::span<const std::byte> expected,
                                              std::span<const std::byte> got,
                                              double input_magnitude) {
  const double floor = buffer.absolute_tolerance + buffer.input_tolerance * input_magnitude +
                       buffer.scaled_tolerance * typical_magnitude(buffer, expected);
  const std::size_t size = size_of(buffer.type);
  const std::size_t row = row_bytes(buffer);
  for (std::size_t start = 0; start < got.size(); start += row) {
    if (std::memcmp(&expected[start], &got[start], row) == 0) continue;
    for (std::size_t at = start; at < start + row; at += size) {
      const double wanted = load_element(buffer.type, &expected[at]);
      const double found = load_element(buffer.type, &got[at]);
      if (wanted == found || (std::isnan(wanted) && std::isnan(found))) continue;
      const double allowed = 2 * (floor + buffer.relative_tolerance * std::abs(wanted));
      if (std::isfinite(wanted) && std::abs(found - wanted) <= allowed) continue;
      return fmt::format("element {} of row {} of \"{}\" is {}, not {}", (at - start) / size,
                         start / row, buffer.name, found, wanted);
    }
  }
  return std::nullopt;
}

}  // namespace cltune
