#include "tuner/onnx/constants.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <span>

#include "tuner/support/error.hpp"

namespace cltune::importer {
namespace {

/// Copies the last two axes of the views, a few rows at a time, so that a transposition uses the
/// whole of each cache line that it touches.
template <std::size_t Size>
void copy_plane(const std::byte* source, const View& from, std::byte* target, const View& to) {
  constexpr std::int64_t kBlock = 16;
  const std::size_t last = from.sides.size() - 1;
  const std::int64_t rows = from.sides[last - 1];
  const std::int64_t columns = from.sides[last];
  const std::int64_t row_step = from.strides[last - 1] * std::int64_t{Size};
  const std::int64_t column_step = from.strides[last] * std::int64_t{Size};
  const std::int64_t target_step = to.strides[last - 1] * std::int64_t{Size};
  for (std::int64_t top = 0; top < rows; top += kBlock) {
    for (std::int64_t left = 0; left < columns; left += kBlock) {
      for (std::int64_t row = top; row < std::min(top + kBlock, rows); ++row) {
        for (std::int64_t column = left; column < std::min(left + kBlock, columns); ++column) {
          std::memcpy(target + row * target_step + column * std::int64_t{Size},
                      source + (row * row_step + column * column_step), Size);
        }
      }
    }
  }
}

// 2^112 is the ratio of the two formats' exponent biases.
float widen_half(std::uint16_t half) {
  const std::uint32_t bits = (half & 0x7FFFU) << 13;
  const float magnitude = (half & 0x7C00) == 0x7C00 ? std::bit_cast<float>(bits | 0x7F800000)
                                                    : std::bit_cast<float>(bits) * 0x1p112F;
  return (half & 0x8000) != 0 ? -magnitude : magnitude;
}

std::uint16_t round_to_half(float value) {
  const float magnitude = std::abs(value);
  const auto bits = std::bit_cast<std::uint32_t>(magnitude);
  std::uint32_t half = (bits - (112U << 23) + 0xFFF + (bits >> 13 & 1)) >> 13;
  // Floats next to a half are 2^-24 apart, as subnormal halves are, so the addition rounds.
  if (magnitude < 0x1p-14F) half = std::bit_cast<std::uint32_t>(magnitude + 0.5F) & 0x7FF;
  if (magnitude >= 65520.0F) half = 0x7C00;
  if (std::isnan(value)) half = 0x7E00;
  return static_cast<std::uint16_t>(half | (std::bit_cast<std::uint32_t>(value) >> 16 & 0x8000));
}

template <typename Source, typename Target>
void scale_run(const std::byte* from, std::byte* to, std::size_t count, float factor) {
  for (std::size_t i = 0; i < count; ++i) {
    Source source{};
    std::memcpy(&source, from + i * sizeof source, sizeof source);
    float value = factor;
    if constexpr (std::is_same_v<Source, float>) {
      value *= source;
    } else {
      value *= widen_half(source);
    }
    if constexpr (std::is_same_v<Target, float>) {
      std::memcpy(to + i * sizeof value, &value, sizeof value);
    } else {
      const std::uint16_t half = round_to_half(value);
      std::memcpy(to + i * sizeof half, &half, sizeof half);
    }
  }
}

bool is_fp16_or_fp32(ElementType type) {
  return type == ElementType::fp16 || type == ElementType::fp32;
}

}  // namespace

Array gathered(const Array& source, const View& view) {
  Array result = Array::zeros(source.type, {view.sides.begin(), view.sides.end()});
  if (result.bytes.empty()) return result;
  View from = view.merged();
  from.sides.insert(from.sides.begin(), 1);
  from.strides.insert(from.strides.begin(), 0);
  // The axis along which the source is dense joins the last one in the plane.
  Order order = identity_order(from.sides.size());
  const auto dense = std::find(from.strides.begin(), from.strides.end() - 1, 1);
  if (dense != from.strides.end() - 1) {
    std::swap(order[dense - from.strides.begin()], order[order.size() - 2]);
  }
  const View to = View::dense(from.sides).permuted(order);
  from = from.permuted(order);

  const std::size_t size = size_of(source.type);
  const auto copy = size == 1   ? copy_plane<1>
                    : size == 2 ? copy_plane<2>
                    : size == 4 ? copy_plane<4>
                                : copy_plane<8>;
  const std::size_t outer = order.size() - 2;
  for (std::int64_t plane = 0; plane < product_of(from.sides, 0, outer); ++plane) {
    std::int64_t read_at = from.offset;
    std::int64_t write_at = 0;
    std::int64_t rest = plane;
    for (std::size_t axis = outer; axis-- > 0; rest /= from.sides[axis]) {
      read_at += rest % from.sides[axis] * from.strides[axis];
      write_at += rest % from.sides[axis] * to.strides[axis];
    }
    copy(&source.bytes[read_at * size], from, &result.bytes[write_at * size], to);
  }
  return result;
}

Array cast_to(const Array& source, ElementType type) {
  if (source.type == type) return source;
  if (is_floating(type)) return scaled_rows(source, {1}, type);
  Array result = Array::zeros(type, source.shape);
  for (std::size_t i = 0; i < result.count(); ++i) result.set(i, std::trunc(source.get(i)));
  return result;
}

Array scaled_rows(const Array& source, const std::vector<double>& factors, ElementType type) {
  Array result = Array::zeros(type, source.shape);
  const std::size_t length = source.count() / factors.size();
  if (!is_fp16_or_fp32(source.type) || !is_fp16_or_fp32(type)) {
    for (std::size_t i = 0; i < result.count(); ++i) {
      result.set(i, source.get(i) * factors[i / length]);
    }
    return result;
  }
  using Half = std::uint16_t;
  const bool to_half = type == ElementType::fp16;
  const auto scale = source.type == ElementType::fp16
                         ? (to_half ? scale_run<Half, Half> : scale_run<Half, float>)
                         : (to_half ? scale_run<float, Half> : scale_run<float, float>);
  for (std::size_t row = 0; row < factors.size(); ++row) {
    scale(source.bytes.data() + row * length * size_of(source.type),
          result.bytes.data() + row * length * size_of(type), length,
          static_cast<float>(factors[row]));
  }
  return result;
}

void check_fits_fp16(const Array& source, const Array& result, const std::vector<double>& factors) {
  if (result.type != ElementType::fp16 || &source == &result) return;
  const std::size_t count = result.count();
  for (std::size_t i = 0; i < count; ++i) {
    std::uint16_t half = 0;
    std::memcpy(&half, &result.bytes[i * sizeof half], sizeof half);
    if ((half & 0x7FFF) != 0x7C00 || !std::isfinite(source.get(i))) continue;
    throw InputError("it needs the constant {:g}, and fp16 ends at 65504; use fp32",
                     source.get(i) * factors[i / (count / factors.size())]);
  }
}

}  // namespace cltune::importer
