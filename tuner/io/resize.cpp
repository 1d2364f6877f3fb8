#include "tuner/io/resize.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <numbers>
#include <numeric>

namespace cltune {
namespace {

double filter_radius(Interpolation interpolation) {
  return interpolation == Interpolation::lanczos   ? 3
         : interpolation == Interpolation::bicubic ? 2
                                                   : 1;
}

double filter_weight(Interpolation interpolation, double distance) {
  const double x = std::abs(distance);
  if (x >= filter_radius(interpolation)) return 0;
  if (interpolation == Interpolation::bilinear) return 1 - x;
  // Keys' cubic with a = -1/2.
  if (interpolation == Interpolation::bicubic) {
    return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : -0.5 * (x - 1) * (x - 2) * (x - 2);
  }
  const double angle = std::numbers::pi * x;
  return x == 0 ? 1 : 3 * std::sin(angle) * std::sin(angle / 3) / (angle * angle);
}

/// The source pixels that make one new pixel.
struct Taps {
  std::size_t first = 0;
  std::vector<double> weights;
};

Taps taps_of(std::size_t pixel, std::size_t size, std::size_t resized,
             Interpolation interpolation) {
  const double scale = static_cast<double>(size) / static_cast<double>(resized);
  const double centre = (static_cast<double>(pixel) + 0.5) * scale;
  if (interpolation == Interpolation::nearest) {
    return {std::min(size - 1, static_cast<std::size_t>(centre)), {1}};
  }
  const double widening = std::max(scale, 1.0);
  const double radius = filter_radius(interpolation) * widening;
  Taps taps{static_cast<std::size_t>(std::max(0.0, centre - radius))};
  taps.weights.resize(std::min(size, static_cast<std::size_t>(centre + radius) + 1) - taps.first);
  for (std::size_t i = 0; i < taps.weights.size(); ++i) {
    const double distance = static_cast<double>(taps.first + i) + 0.5 - centre;
    taps.weights[i] = filter_weight(interpolation, distance / widening);
  }
  const double sum = std::reduce(taps.weights.begin(), taps.weights.end());
  for (double& weight : taps.weights) weight /= sum;
  return taps;
}

/// Resamples the second side, and makes it the first, so that two passes resize both.
template <typename Sample>
Array resample_and_turn(const Array& image, const ResizedSide& side, Interpolation interpolation) {
  const std::size_t lines = image.shape[0];
  const std::size_t size = image.shape[1];
  const std::size_t channels = image.shape[2];
  std::vector<Taps> all_taps(side.count);
  for (std::size_t i = 0; i < side.count; ++i) {
    all_taps[i] = taps_of(side.first + i, size, side.resized, interpolation);
  }
  Array result = Array::zeros(image.type, {side.count, lines, channels});
  std::vector<Sample> line(size * channels);
  for (std::size_t y = 0; y < lines; ++y) {
    const std::size_t line_bytes = line.size() * sizeof(Sample);
    std::memcpy(line.data(), &image.bytes[y * line_bytes], line_bytes);
    for (std::size_t x = 0; x < side.count; ++x) {
      const auto& [first, weights] = all_taps[x];
      for (std::size_t channel = 0; channel < channels; ++channel) {
        double sum = 0.5;
        for (std::size_t i = 0; i < weights.size(); ++i) {
          sum += weights[i] * line[(first + i) * channels + channel];
        }
        const auto sample =
            static_cast<Sample>(std::clamp<double>(sum, 0, std::numeric_limits<Sample>::max()));
        std::memcpy(&result.bytes[((x * lines + y) * channels + channel) * sizeof sample], &sample,
                    sizeof sample);
      }
    }
  }
  return result;
}

}  // namespace

Array resize_image(const Array& image, const ResizedSide& across, const ResizedSide& down,
                   Interpolation interpolation) {
  const auto pass = image.type == ElementType::u8 ? resample_and_turn<std::uint8_t>
                                                  : resample_and_turn<std::uint16_t>;
  return pass(pass(image, across, interpolation), down, interpolation);
}

}  // namespace cltune
