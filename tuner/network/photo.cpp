#include "tuner/network/photo.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "tuner/io/channels.hpp"
#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

/// "0.5,0.5,0.5", "[0.5, 0.5]", "(0.5,)" or "0.5 0.5". Empty if anything else is in it.
std::vector<double> figures_in(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return std::string_view("[](),\n\t").find(c) != std::string::npos; }, ' ');
  std::vector<double> figures;
  for (const std::string& word : split(text, ' ')) {
    if (word.empty()) continue;
    const std::optional<double> figure = parse_real(word);
    if (!figure || !std::isfinite(*figure)) return {};
    figures.push_back(*figure);
  }
  return figures;
}

std::vector<double> figures_by_channel(std::vector<double> figures, const char* name,
                                       const std::array<double, 3>& imagenet,
                                       std::size_t channels) {
  if (figures.empty() && channels == 3) return {imagenet.begin(), imagenet.end()};
  if (figures.empty()) return {(imagenet[0] + imagenet[1] + imagenet[2]) / 3};
  if (figures.size() > channels) {
    throw InputError("the {} has {} figures, and the model's input has one channel", name,
                     figures.size());
  }
  figures.resize(channels, figures.front());
  return figures;
}

/// Halves go to the even side, as in torchvision.
ResizedSide centred(std::size_t resized, std::size_t count) {
  const double margin = std::nearbyint(static_cast<double>(resized - count) / 2);
  return {resized, static_cast<std::size_t>(margin), count};
}

Array resized_and_cropped(const ArrayFile& photo, std::size_t width, std::size_t height,
                          const Preprocessing& preprocessing) {
  Array colours = colours_of(photo);
  colours.shape.resize(3, 1);
  const auto uncropped = [&](std::size_t side) {
    return static_cast<std::size_t>(static_cast<double>(side) / preprocessing.crop);
  };
  // The least size, in the photo's proportions, that covers both sides.
  std::size_t across = uncropped(width);
  std::size_t down = uncropped(height);
  if (across * colours.shape[0] >= down * colours.shape[1]) {
    down = across * colours.shape[0] / colours.shape[1];
  } else {
    across = down * colours.shape[1] / colours.shape[0];
  }
  return resize_image(colours, centred(across, width), centred(down, height),
                      preprocessing.interpolation);
}

/// Grey is repeated in each channel, and colour becomes ITU-R BT.601's luma.
double photo_sample(const Array& image, std::size_t pixel, std::size_t channel,
                    std::size_t channels) {
  if (image.shape[2] == 1) return image.get(pixel);
  if (channels == 3) return image.get(3 * pixel + channel);
  return std::round(0.299 * image.get(3 * pixel) + 0.587 * image.get(3 * pixel + 1) +
                    0.114 * image.get(3 * pixel + 2));
}

}  // namespace

void Preprocessing::set(const std::string& name, const std::string& text,
                        const std::string& label) {
  const auto require = [&](bool holds, std::string_view what) {
    if (!holds) throw InputError("{} takes {}; it is \"{}\"", label, what, text);
  };
  const std::vector<double> figures = figures_in(text);
  const bool suits_channels = figures.size() == 1 || figures.size() == 3;
  if (name == "mean") {
    require(suits_channels, "one number or three, such as 0.485,0.456,0.406");
    mean = figures;
  } else if (name == "std") {
    require(suits_channels && std::ranges::min(figures) > 0,
            "one number above 0 or three, such as 0.229,0.224,0.225");
    deviation = figures;
  } else if (name == "crop_pct") {
    require(figures.size() == 1 && figures[0] >= 0.01 && figures[0] <= 1,
            "a share from 0.01 to 1, such as 0.875");
    crop = figures[0];
  } else if (name == "interpolation") {
    const std::vector<std::string> names{"nearest", "bilinear", "bicubic", "lanczos"};
    const auto found = std::ranges::find(names, to_lower(trim(text)));
    require(found != names.end(), "one of " + join(names));
    interpolation = static_cast<Interpolation>(found - names.begin());
  }
}

std::optional<ImageLayout> ImageLayout::of(const std::vector<std::optional<std::size_t>>& shape) {
  if (shape.size() != 3 && shape.size() != 4) return std::nullopt;
  const bool has_batch = shape.size() == 4;
  const std::size_t first = shape[has_batch ? 1 : 0].value_or(0);
  const std::size_t last = shape.back().value_or(0);
  if (first == 1 || first == 3) return ImageLayout{has_batch, false};
  if (last == 1 || last == 3) return ImageLayout{has_batch, true};
  // With every side open, the lowering takes a colour image.
  const bool is_open = std::count(shape.begin() + 1, shape.end(), std::nullopt) == 3;
  return is_open ? std::optional(ImageLayout()) : std::nullopt;
}

Array input_of_photos(const std::vector<ArrayFile>& photos, const ImageLayout& layout,
                      ElementType type, const std::vector<std::size_t>& shape,
                      const Preprocessing& preprocessing) {
  const std::size_t* sides = &shape[layout.has_batch ? 1 : 0];
  const std::size_t channels = sides[layout.channels_last ? 2 : 0];
  const std::size_t height = sides[layout.channels_last ? 0 : 1];
  const std::size_t width = sides[layout.channels_last ? 1 : 2];
  const std::vector<double> mean =
      figures_by_channel(preprocessing.mean, "mean", {0.485, 0.456, 0.406}, channels);
  const std::vector<double> deviation =
      figures_by_channel(preprocessing.deviation, "std", {0.229, 0.224, 0.225}, channels);
  const std::size_t pixels = width * height;
  Array input = Array::zeros(type, shape);
  for (std::size_t number = 0; number < photos.size() && pixels > 0; ++number) {
    const Array image = resized_and_cropped(photos[number], width, height, preprocessing);
    for (std::size_t i = 0; i < pixels * channels; ++i) {
      const std::size_t pixel = layout.channels_last ? i / channels : i % pixels;
      const std::size_t channel = layout.channels_last ? i % channels : i / pixels;
      const double level =
          std::min(1.0, photo_sample(image, pixel, channel, channels) / photos[number].full_scale);
      input.set(number * pixels * channels + i,
                is_floating(type) ? (level - mean[channel]) / deviation[channel] : 255 * level);
    }
  }
  return input;
}

}  // namespace cltune
