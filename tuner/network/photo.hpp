#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tuner/io/array_file.hpp"
#include "tuner/io/resize.hpp"

namespace cltune {

/// How a photo becomes a model's input.
struct Preprocessing {
  /// On a scale where white is 1; one figure, or one for each channel. Empty means ImageNet's.
  std::vector<double> mean;
  std::vector<double> deviation;
  /// The share of the resized photo's shorter side that is kept.
  double crop = 0.875;
  Interpolation interpolation = Interpolation::bilinear;

  /// Sets "mean", "std", "crop_pct" or "interpolation" from text, and ignores other names. Throws
  /// InputError, which starts with `label`.
  void set(const std::string& name, const std::string& text, const std::string& label);
};

/// Where an input's shape has its sides: NCHW, NHWC, or either without the batch.
struct ImageLayout {
  bool has_batch = true;
  bool channels_last = false;

  /// Empty unless the shape has 1 or 3 channels in one of those places. Open sides are empty.
  [[nodiscard]] static std::optional<ImageLayout> of(
      const std::vector<std::optional<std::size_t>>& shape);
};

/// Resizes, crops and normalises the photos, which must be as many as the shape's batch. Opacity is
/// dropped. An integer type gets samples of 0 to 255, which are not normalised. Throws InputError.
[[nodiscard]] Array input_of_photos(const std::vector<ArrayFile>& photos, const ImageLayout& layout,
                                    ElementType type, const std::vector<std::size_t>& shape,
                                    const Preprocessing& preprocessing);

}  // namespace cltune
