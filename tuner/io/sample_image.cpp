#include "tuner/io/sample_image.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "tuner/io/raster.hpp"

namespace cltune {
namespace {

using Rgb = std::array<double, 3>;

/// A place in the picture, in units of its height: x from the middle, y down from the top.
struct ScenePoint {
  double x;
  double y;
  double pixel_size;
};

constexpr double kHorizon = 0.68;

Rgb blend(const Rgb& from, const Rgb& to, double share) {
  Rgb result{};
  for (std::size_t i = 0; i < result.size(); ++i) {
    result[i] = std::lerp(from[i], to[i], std::clamp(share, 0.0, 1.0));
  }
  return result;
}

// How much of the pixel a shape covers, `depth` inside its edge.
double coverage(const ScenePoint& point, double depth) {
  return depth / point.pixel_size + 0.5;
}

// Noise in [0, 1) that depends on the index alone.
double speckle(std::uint64_t index) {
  for (int round = 0; round < 3; ++round) index = (index ^ index >> 29) * 0x9E3779B97F4A7C15 + 1;
  return static_cast<double>(index >> 40) / (1 << 24);
}

// Waves that halve in height as they double in frequency look like a mountain range.
double ridge_height(double x, double phase) {
  double height = 0;
  for (int octave = 0; octave < 6; ++octave) {
    const double frequency = std::ldexp(1.0, octave);
    height += std::abs(std::sin(x * 2.3 * frequency + phase * (octave + 1))) / frequency;
  }
  return height;
}

constexpr std::array<Rgb, 3> kRidgeColours{{{156, 92, 132}, {92, 62, 112}, {36, 36, 72}}};
using RidgeTops = std::array<double, kRidgeColours.size()>;

RidgeTops ridge_tops(double x) {
  RidgeTops tops{};
  for (std::size_t i = 0; i < tops.size(); ++i) {
    const auto nearness = static_cast<double>(i);
    tops[i] = kHorizon - (0.15 - 0.05 * nearness) * ridge_height(x, 0.9 + 1.7 * nearness);
  }
  return tops;
}

Rgb sky_and_land(const ScenePoint& point, const RidgeTops& tops, double noise) {
  Rgb colour = blend({18, 28, 84}, {226, 104, 116}, point.y / 0.4);
  colour = blend(colour, {255, 204, 128}, (point.y - 0.3) / 0.25);
  if (noise > 0.997) colour = blend(colour, {255, 255, 255}, 1 - point.y / 0.3);
  const double from_sun = std::hypot(point.x - 0.2, point.y - 0.36);
  colour = blend(colour, {255, 222, 160}, 0.8 * std::exp(-9 * from_sun));
  colour = blend(colour, {255, 248, 220}, coverage(point, 0.085 - from_sun));
  for (std::size_t i = 0; i < tops.size(); ++i) {
    const double depth = point.y - tops[i];
    const Rgb rock = blend(kRidgeColours[i], {232, 160, 150}, 1.6 * depth + 0.08 * noise);
    colour = blend(colour, rock, coverage(point, depth));
  }
  return colour;
}

// The lake mirrors the land, through ripples that get finer towards the horizon.
Rgb lake(const ScenePoint& point, const RidgeTops& tops) {
  const double depth = point.y - kHorizon;
  const double ripple = std::sin(14 / (depth + 0.08) + 1.5 * std::sin(11 * point.x));
  const ScenePoint mirrored{point.x + 0.12 * depth * ripple,
                            kHorizon - depth * (1.5 + 0.12 * ripple), point.pixel_size};
  return blend(sky_and_land(mirrored, tops, 0.5), {14, 52, 96}, 0.35 + 0.1 * ripple);
}

}  // namespace

ArrayFile make_sample_image(std::size_t width, std::size_t height) {
  ArrayFile image = detail::blank_image({width, height, 3}, 255);
  const double pixel_size = 1 / static_cast<double>(height);
  for (std::size_t column = 0; column < width; ++column) {
    const double x =
        (static_cast<double>(column) + 0.5 - static_cast<double>(width) / 2) * pixel_size;
    const RidgeTops tops = ridge_tops(x);
    for (std::size_t row = 0; row < height; ++row) {
      const std::size_t pixel = row * width + column;
      const ScenePoint point{x, (static_cast<double>(row) + 0.5) * pixel_size, pixel_size};
      const Rgb colour =
          point.y < kHorizon ? sky_and_land(point, tops, speckle(pixel)) : lake(point, tops);
      for (std::size_t i = 0; i < colour.size(); ++i) image.array.set(3 * pixel + i, colour[i]);
    }
  }
  return image;
}

}  // namespace cltune
