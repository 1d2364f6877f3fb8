#include "tuner/onnx/input_shapes.hpp"

#include <algorithm>

#include "tuner/support/error.hpp"
#include "tuner/support/text.hpp"

namespace cltune::importer {
namespace {

/// "?x3x224x224".
std::string declared_text(const Shape& shape) {
  std::vector<std::string> sides;
  sides.reserve(shape.size());
  for (const std::int64_t side : shape) sides.push_back(side < 0 ? "?" : std::to_string(side));
  return shape.empty() ? shape_text(shape) : join(sides, "x");
}

/// Where a batch of images has its height: 1 if the channels come last.
std::size_t height_axis(const Shape& shape) {
  const auto is_channels = [](std::int64_t side) { return side >= 1 && side <= 4; };
  return is_channels(shape[3]) && !is_channels(shape[1]) ? 1 : 2;
}

Shape with_options(const Shape& declared, const LoweringOptions& options) {
  Shape shape = declared;
  if (options.batch && (shape.size() > 1 || (shape.size() == 1 && shape[0] < 0))) {
    shape[0] = static_cast<std::int64_t>(*options.batch);
  }
  if (options.width_and_height && shape.size() == 4) {
    shape[height_axis(declared)] = static_cast<std::int64_t>(options.width_and_height->second);
    shape[height_axis(declared) + 1] = static_cast<std::int64_t>(options.width_and_height->first);
  }
  return shape;
}

Shape given_shape(const GraphInput& input, const GivenTensor& given,
                  const LoweringOptions& options) {
  Shape shape(given.array.shape.begin(), given.array.shape.end());
  if (!input.shape) return shape;
  const auto fits = [&](const Shape& wanted) {
    return std::ranges::equal(wanted, shape,
                              [](auto side, auto has) { return side < 0 || side == has; });
  };
  if (!fits(*input.shape) && !fits(with_options(*input.shape, options))) {
    throw InputError("the input \"{}\" must be {}, but {} is {}", input.name,
                     declared_text(with_options(*input.shape, options)), given.label,
                     shape_text(shape));
  }
  return shape;
}

}  // namespace

Shape input_shape(const GraphInput& input, const LoweringOptions& options) {
  constexpr std::int64_t kImageSide = 224;
  constexpr std::int64_t kImageChannels = 3;
  if (options.given.contains(input.name)) {
    return given_shape(input, options.given.at(input.name), options);
  }
  if (!input.shape) {
    throw InputError("the input \"{}\" has no shape in the model; give data for it", input.name);
  }
  Shape shape = with_options(*input.shape, options);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] >= 0) continue;
    if (axis > 0 && shape.size() != 4) {
      throw InputError("the input \"{}\", {}, has an open side; give data for it", input.name,
                       declared_text(*input.shape));
    }
    const bool is_channels = axis == 1 && height_axis(*input.shape) == 2;
    shape[axis] = axis == 0 ? 1 : is_channels ? kImageChannels : kImageSide;
  }
  return shape;
}

}  // namespace cltune::importer
