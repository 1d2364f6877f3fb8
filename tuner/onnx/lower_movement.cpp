// The operators that pick or reorder elements.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "tuner/onnx/layout.hpp"
#include "tuner/onnx/operators.hpp"
#include "tuner/support/error.hpp"

namespace cltune::importer {
namespace {

constexpr std::int64_t kLongestSide = std::numeric_limits<std::int32_t>::max();

Integers counting(std::size_t count) {
  Integers values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

Results lower_transpose(const Call& call) {
  const Operand& input = call.lazy_input(0);
  Integers reversed = counting(input.rank());
  std::ranges::reverse(reversed);
  const auto axes = call.node.get<Integers>("perm", reversed);
  if (!std::ranges::is_permutation(axes, reversed)) {
    throw InputError("perm must list each axis of {} once", shape_text(input.shape));
  }
  return {permuted(call.builder, input, {axes.begin(), axes.end()})};
}

Results lower_concat(const Call& call) {
  std::vector<Operand> parts = call.inputs();
  const std::size_t axis = resolve_axis(call.node.integer("axis", 1), parts[0].rank());
  return {joined(call.builder, std::move(parts), axis)};
}

Results lower_slice(const Call& call) {
  Operand result = call.input(0);
  const Integers starts = call.list("starts", 1).value_or(Integers());
  const Integers ends = call.list("ends", 2).value_or(Integers());
  const Integers axes = call.list("axes", 3).value_or(counting(starts.size()));
  const Integers steps = call.list("steps", 4).value_or(Integers(starts.size(), 1));
  if (ends.size() != starts.size() || axes.size() != starts.size() ||
      steps.size() != starts.size() || std::ranges::count(steps, 0) > 0) {
    throw InputError("it needs a start, an end and a step other than 0 for each axis");
  }
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::size_t axis = resolve_axis(axes[i], result.rank());
    const std::int64_t side = result.shape[axis];
    if (side == 0) continue;
    const std::int64_t step = std::clamp(steps[i], -kLongestSide, kLongestSide);
    const auto clamped = [&](std::int64_t place, std::int64_t least) {
      return std::clamp(place < 0 ? place + side : place, least, step > 0 ? side : side - 1);
    };
    const std::int64_t start = clamped(starts[i], 0);
    const std::int64_t span = step > 0 ? clamped(ends[i], 0) - start : start - clamped(ends[i], -1);
    const std::int64_t count = span > 0 ? (span - 1) / std::abs(step) + 1 : 0;
    result = sliced(call.builder, result, axis, start, count, step);
  }
  return {result};
}

Results lower_gather(const Call& call) {
  constexpr std::int64_t kMostSlices = 1024;
  const Operand input = call.input(0);
  const Operand indices = call.constant(1);
  const std::size_t axis = resolve_axis(call.node.integer("axis", 0), input.rank());
  if (!input.constant && indices.count() > kMostSlices) {
    throw InputError("it has {} indices; the most is {}", indices.count(), kMostSlices);
  }
  Shape shape = input.shape;
  const auto place = shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(axis));
  shape.insert(place, indices.shape.begin(), indices.shape.end());
  if (element_count(shape) == 0) return {Operand::empty(shape, input.type)};
  const Operand source = strided(call.builder, input);
  const std::int64_t side = input.shape[axis];
  std::vector<Operand> parts;
  for (const std::int64_t index : call.builder.integers(indices)) {
    if (index < -side || index >= side) {
      throw InputError("the index {} is outside a side of {}", index, side);
    }
    parts.push_back(sliced(call.builder, source, axis, index < 0 ? index + side : index, 1));
  }
  return {joined(call.builder, std::move(parts), axis).reshaped(shape)};
}

/// The input with its padding still unwritten. Negative padding cuts.
Operand lazily_padded(const Call& call) {
  Operand result = strided(call.builder, call.input(0));
  const std::size_t rank = result.rank();
  const Integers pads = call.list("pads", 1).value_or(Integers());
  const Integers axes = call.list("axes", 3).value_or(counting(rank));
  std::ignore = mark_axes(axes, rank);
  if (pads.size() != 2 * axes.size()) {
    throw InputError("it has {} pads for {} axes", pads.size(), axes.size());
  }
  Integers before(rank);
  Integers after(rank);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const std::size_t axis = resolve_axis(axes[i], rank);
    const std::int64_t low = std::clamp(pads[i], -kLongestSide, kLongestSide);
    const std::int64_t high = std::clamp(pads[axes.size() + i], -kLongestSide, kLongestSide);
    before[axis] = std::max<std::int64_t>(low, 0);
    after[axis] = std::max<std::int64_t>(high, 0);
    const std::int64_t kept = result.shape[axis] + (low - before[axis]) + (high - after[axis]);
    if (kept < 1) throw InputError("nothing of axis {} is left to pad", axis);
    if (kept < result.shape[axis]) {
      result = sliced(call.builder, result, axis, before[axis] - low, kept);
    }
  }
  if (before == Integers(rank) && after == before) return result;
  if (result.count() == 0) throw InputError("its input, {}, is empty", shape_text(result.shape));
  for (std::size_t axis = 0; axis < rank; ++axis) result.shape[axis] += before[axis] + after[axis];
  std::ignore = result.count();
  result.before = before;
  result.after = after;
  return result;
}

Results lower_pad(const Call& call) {
  const Operand padded = lazily_padded(call);
  const auto mode = call.node.get<std::string>("mode", "constant");
  Operand fill = call.node.has_input(2)
                     ? call.input(2).reshaped({})
                     : Operand::scalar(call.node.get<float>("value", 0.0F), padded.type);
  if (fill.constant && call.builder.working_type(fill.type) == ElementType::fp16) {
    // Before a maximum, the largest float stands for infinity.
    const double value = call.builder.reals(fill)[0];
    if (std::abs(value) == std::numeric_limits<float>::max()) {
      fill = Operand::scalar(value * HUGE_VAL, fill.type);
    }
  }
  // Zeros wait, since a convolution may read them.
  if (mode == "constant" && !padded.constant && fill.constant && call.builder.reals(fill)[0] == 0) {
    return {padded};
  }
  return {with_padding_written(call.builder, padded, mode, fill)};
}

std::string pad_objection(const Node& node, const Graph& /*graph*/) {
  const auto mode = node.get<std::string>("mode", "constant");
  const bool is_known = mode == "constant" || mode == "edge" || mode == "reflect" || mode == "wrap";
  return is_known ? "" : fmt::format("mode cannot be {}", mode);
}

}  // namespace

std::vector<Operator> movement_operators() {
  return {
      {"Transpose", lower_transpose, 1, 1, "perm"},
      {"Concat", lower_concat, 1, kAnyNumber, "axis"},
      {"Slice", lower_slice, 1, 5, "axes ends starts", {1, 2, 3, 4}},
      {"Gather", lower_gather, 2, 2, "axis", {1}},
      {"Pad", lower_pad, 1, 4, "mode pads value", {1, 3}, pad_objection},
  };
}

}  // namespace cltune::importer
