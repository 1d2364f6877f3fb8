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

Shape given_shape(const GraphInput& input, const GivenTensor& given, const LoweringOptions& options,
                  bool has_batch) {
  Shape shape(given.array.shape.begin(), given.array.shape.end());
  if (!input.shape) return shape;
  const auto fits = [&](Shape wanted) {
    if (has_batch && shape.size() > 1 && wanted.size() > 1 && shape[0] > 0) wanted[0] = shape[0];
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

Shape shape_without_data(const GraphInput& input, const LoweringOptions& options) {
  constexpr std::int64_t kImageSide = 224;
  constexpr std::int64_t kImageChannels = 3;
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

/// Data must not quietly overrule a batch or a size that was asked for.
void check_data_agree(const std::vector<const GraphInput*>& inputs, const InputShapes& shapes,
                      const LoweringOptions& options) {
  const auto check = [&](const LoweringOptions& asked, const std::string& what) {
    std::string first;
    for (const GraphInput* input : inputs) {
      const Shape& shape = shapes.at(input->name);
      if (asked.width_and_height && shape.size() != 4) continue;
      if (!options.given.contains(input->name)) return;
      const Shape wanted = with_options(input->shape.value_or(shape), asked);
      const std::size_t axis = asked.batch ? 0 : height_axis(input->shape.value_or(shape));
      if (shape[axis] == wanted[axis] && (asked.batch || shape[axis + 1] == wanted[axis + 1])) {
        return;
      }
      if (first.empty()) first = options.given.at(input->name).label + " is " + shape_text(shape);
    }
    if (!first.empty()) throw InputError("{} is asked for, but {}", what, first);
  };
  if (options.batch) check({.batch = options.batch}, fmt::format("a batch of {}", *options.batch));
  if (const auto& size = options.width_and_height) {
    check({.width_and_height = size}, fmt::format("a size of {}x{}", size->first, size->second));
  }
}

}  // namespace

InputShapes input_shapes(const Graph& graph, const LoweringOptions& options,
                         const std::set<std::string>& constants) {
  InputShapes shapes;
  std::vector<const GraphInput*> batched;
  // The first input that can have a batch says what the model's is.
  std::optional<std::int64_t> own_batch;
  for (const GraphInput& input : graph.inputs) {
    const bool is_constant = constants.contains(input.name);
    const std::int64_t leading = input.shape && !input.shape->empty() ? input.shape->front() : -1;
    if (!own_batch && !is_constant && input.shape && input.shape->size() > 1) own_batch = leading;
    const bool has_batch = !is_constant && (leading < 0 || (leading > 0 && leading == own_batch));
    LoweringOptions own{.batch = has_batch ? options.batch : std::nullopt};
    if (!is_constant) own.width_and_height = options.width_and_height;
    const auto given = options.given.find(input.name);
    shapes[input.name] = given != options.given.end()
                             ? given_shape(input, given->second, own, has_batch)
                             : shape_without_data(input, own);
    if (has_batch && shapes[input.name].size() > 1) batched.push_back(&input);
  }
  check_data_agree(batched, shapes, options);
  return shapes;
}

}  // namespace cltune::importer
