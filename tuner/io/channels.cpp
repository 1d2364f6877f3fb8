#include "tuner/io/channels.hpp"

namespace cltune {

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
