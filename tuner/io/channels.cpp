#include "tuner/io/channels.hpp"

#include <cmath>

namespace cltune {
namespace {

constexpr std::size_t kRgbaChannels = 4;

std::size_t channel_count(const Array& image) {
  return image.shape.size() == 3 ? image.shape[2] : 1;
}

Array without_added_channels(const Array& original, const Array& rgba) {
  const std::size_t pixels = rgba.count() / kRgbaChannels;
  bool is_grey = channel_count(original) == 1;
  for (std::size_t at = 0; is_grey && at < rgba.bytes.size(); at += kRgbaChannels) {
    is_grey = rgba.bytes[at] == rgba.bytes[at + 1] && rgba.bytes[at] == rgba.bytes[at + 2];
  }
  const std::size_t kept = is_grey ? 1 : 3;
  Array narrow = Array::zeros(rgba.type, {rgba.shape[0], rgba.shape[1], kept});
  if (is_grey) narrow.shape.pop_back();
  for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
    for (std::size_t channel = 0; channel < kept; ++channel) {
      narrow.bytes[pixel * kept + channel] = rgba.bytes[pixel * kRgbaChannels + channel];
    }
  }
  return narrow;
}

}  // namespace

Array rgba_of(const ArrayFile& image) {
  const Array& samples = image.array;
  const std::size_t channels = channel_count(samples);
  const double scale = 255 / image.full_scale;
  Array rgba = Array::zeros(ElementType::u8, {samples.shape[0], samples.shape[1], kRgbaChannels});
  for (std::size_t pixel = 0; pixel < samples.shape[0] * samples.shape[1]; ++pixel) {
    const auto level = [&](std::size_t channel) {
      return static_cast<std::byte>(std::lround(samples.get(pixel * channels + channel) * scale));
    };
    std::byte* to = &rgba.bytes[pixel * kRgbaChannels];
    for (std::size_t colour = 0; colour < 3; ++colour)
      to[colour] = level(channels < 3 ? 0 : colour);
    to[3] = channels % 2 == 0 ? level(channels - 1) : std::byte{255};
  }
  return rgba;
}

Array colours_of(const ArrayFile& file) {
  if (!file.has_alpha) return file.array;
  const std::vector<std::size_t>& shape = file.array.shape;
  const std::size_t kept = shape[2] - 1;
  Array colours = Array::zeros(file.array.type, {shape[0], shape[1], kept});
  for (std::size_t i = 0; i < colours.count(); ++i) colours.set(i, file.array.get(i + i / kept));
  return colours;
}

ArrayFile with_colours(const ArrayFile& original, Array colours) {
  const std::vector<std::size_t>& whole = original.array.shape;
  const std::vector<std::size_t> shape = colours.shape;
  const bool was_widened = original.is_image && !whole.empty() &&
                           channel_count(original.array) % 2 == 1 && shape.size() == 3 &&
                           shape[2] == kRgbaChannels && colours.type == ElementType::u8;
  if (was_widened) colours = without_added_channels(original.array, colours);
  const bool keeps_alpha = original.has_alpha && shape.size() == 3 && shape[0] <= whole[0] &&
                           shape[1] <= whole[1] && shape[2] + 1 == whole[2];
  if (!keeps_alpha) return {std::move(colours), original.is_image, false, original.full_scale};

  const std::size_t top = (whole[0] - shape[0] + 1) / 2;
  const std::size_t left = (whole[1] - shape[1] + 1) / 2;
  const std::size_t kept = shape[2];
  Array merged = Array::zeros(colours.type, {shape[0], shape[1], kept + 1});
  for (std::size_t i = 0; i < colours.count(); ++i) merged.set(i + i / kept, colours.get(i));
  for (std::size_t pixel = 0; pixel < shape[0] * shape[1]; ++pixel) {
    const std::size_t source = (pixel / shape[1] + top) * whole[1] + pixel % shape[1] + left;
    merged.set(pixel * (kept + 1) + kept, original.array.get(source * (kept + 1) + kept));
  }
  return {std::move(merged), true, true, original.full_scale};
}

}  // namespace cltune
