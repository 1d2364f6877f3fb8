#include "tuner/worker/test_data.hpp"

#include <cmath>
#include <cstring>

namespace cltune {
namespace {

/// Steele, Lea and Flood's SplitMix64.
std::uint64_t next_random(std::uint64_t& state) {
  std::uint64_t bits = state += 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

double draw(const BufferPlan& buffer, std::uint64_t& state) {
  const std::uint64_t bits = next_random(state);
  if (buffer.data_kind == DataKind::choice) return buffer.data[bits % buffer.data.size()];
  const double fraction = static_cast<double>(bits >> 11) * 0x1p-53;
  const double span = buffer.data[1] - buffer.data[0];
  return buffer.data[0] +
         (is_floating(buffer.type) ? fraction * span : std::floor(fraction * (span + 1)));
}

}  // namespace

Array generate_data(const BufferPlan& buffer, std::uint64_t seed) {
  // Drawing hundreds of millions of values would keep every worker busy for seconds. A longer
  // buffer repeats a prime number of them, which lines up with no row or tile.
  constexpr std::size_t kPeriod = 4'194'301;
  Array array = Array::zeros(buffer.type, buffer.shape);
  const std::size_t drawn = std::min(array.count(), kPeriod);
  for (std::size_t i = 0; i < drawn; ++i) array.set(i, draw(buffer, seed));
  const std::size_t period = drawn * size_of(buffer.type);
  for (std::size_t at = period; at < array.bytes.size(); at += period) {
    std::memcpy(&array.bytes[at], array.bytes.data(), std::min(period, array.bytes.size() - at));
  }
  return array;
}

}  // namespace cltune
