#include "tuner/onnx/window.hpp"

#include <algorithm>

#include "tuner/support/error.hpp"

namespace cltune::importer {
namespace {

Integers checked_list(const Node& node, const std::string& name, std::size_t length,
                      std::int64_t least) {
  constexpr std::int64_t kMost = 65535;
  auto values = node.get<Integers>(name, Integers(length, least));
  if (values.size() != length ||
      std::ranges::any_of(values, [&](auto value) { return value < least || value > kMost; })) {
    throw InputError("{} must be {} numbers from {} to {}", name, length, least, kMost);
  }
  return values;
}

}  // namespace

Window Window::of(const Node& node, const Shape& size, const Shape& filter) {
  const std::size_t rank = size.size();
  if (filter.size() != rank || element_count(filter) == 0) {
    throw InputError("a filter of {} does not suit an image of {}", shape_text(filter),
                     shape_text(size));
  }
  const Integers pads = checked_list(node, "pads", 2 * rank, 0);
  const auto middle = pads.begin() + std::ssize(size);
  const auto mode = node.get<std::string>("auto_pad", "NOTSET");
  const bool is_explicit = mode == "NOTSET" || mode.empty();
  Window window{size,
                filter,
                checked_list(node, "strides", rank, 1),
                checked_list(node, "dilations", rank, 1),
                {pads.begin(), middle},
                {middle, pads.end()},
                node.integer("ceil_mode", 0) != 0};
  for (std::size_t side = 0; side < rank && !is_explicit; ++side) {
    const std::int64_t last = (size[side] - 1) / window.stride[side] * window.stride[side];
    const std::int64_t end = last + (filter[side] - 1) * window.dilation[side] + 1;
    const std::int64_t total = mode == "VALID" ? 0 : std::max<std::int64_t>(end - size[side], 0);
    window.before[side] = mode == "SAME_LOWER" ? total - total / 2 : total / 2;
    window.after[side] = total - window.before[side];
  }
  return window;
}

Shape Window::output() const {
  Shape sides(size.size());
  for (std::size_t side = 0; side < size.size(); ++side) {
    const std::int64_t reach = (filter[side] - 1) * dilation[side] + 1;
    const std::int64_t room =
        before[side] + size[side] + after[side] - reach + (rounds_up ? stride[side] - 1 : 0);
    if (room < 0) {
      throw InputError("the filter, {}, is larger than the padded image, {}", shape_text(filter),
                       shape_text(size));
    }
    sides[side] = room / stride[side] + 1;
    // Rounding up makes no window that starts beyond the image.
    if (rounds_up && (sides[side] - 1) * stride[side] >= before[side] + size[side]) --sides[side];
  }
  return sides;
}

Window Window::part(std::size_t first, std::size_t end, std::size_t rank) const {
  const auto cut = [&](const Integers& values, std::int64_t filler) {
    Integers result(rank - (end - first), filler);
    for (std::size_t side = first; side < end; ++side) result.push_back(values[side]);
    return result;
  };
  return {cut(size, 1),   cut(filter, 1), cut(stride, 1), cut(dilation, 1),
          cut(before, 0), cut(after, 0),  rounds_up};
}

Settings Window::settings() const {
  return {{"filter", extent_text(filter)},
          {"size", extent_text(size)},
          {"stride", extent_text(stride)},
          {"dilation", extent_text(dilation)},
          {"padding", extent_text(before) + "x" + extent_text(after)}};
}

std::string window_objection(const Node& node) {
  const std::size_t sides = node.get<Integers>("kernel_shape", Integers()).size();
  if (sides > 3) return fmt::format("{}-D filters are not supported", sides);
  const auto mode = node.get<std::string>("auto_pad", "");
  for (const char* known : {"", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"}) {
    if (mode == known) return "";
  }
  return fmt::format("auto_pad cannot be {}", mode);
}

}  // namespace cltune::importer
