#include "tuner/io/named_filters.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "tuner/io/weights.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

struct FixedFilter {
  std::string_view name;
  std::array<double, 9> weights;
};

constexpr std::array<FixedFilter, 7> kFixedFilters{{{"sobel-x", {-1, 0, 1, -2, 0, 2, -1, 0, 1}},
                                                    {"sobel-y", {-1, -2, -1, 0, 0, 0, 1, 2, 1}},
                                                    {"scharr-x", {-3, 0, 3, -10, 0, 10, -3, 0, 3}},
                                                    {"scharr-y", {-3, -10, -3, 0, 0, 0, 3, 10, 3}},
                                                    {"laplacian", {0, 1, 0, 1, -4, 1, 0, 1, 0}},
                                                    {"sharpen", {0, -1, 0, -1, 5, -1, 0, -1, 0}},
                                                    {"emboss", {-2, -1, 0, -1, 1, 1, 0, 1, 2}}}};

// As OpenCV's getGaussianKernel with sigma 0: exact binary fractions for small odd sizes, and
// otherwise a sigma that grows with the size.
std::vector<double> gaussian_taps(std::size_t size) {
  if (size == 3) return {1, 2, 1};
  if (size == 5) return {1, 4, 6, 4, 1};
  if (size == 7) return {2, 7, 14, 18, 14, 7, 2};
  if (size == 9) return {4, 13, 30, 51, 60, 51, 30, 13, 4};
  const double centre = static_cast<double>(size - 1) / 2;
  const double sigma = 0.3 * (centre - 1) + 0.8;
  std::vector<double> taps(size);
  for (std::size_t i = 0; i < size; ++i) {
    const double distance = static_cast<double>(i) - centre;
    // OpenCV gives both middle taps of an even size the peak's value.
    taps[i] = std::abs(distance) < 1 ? 1 : std::exp(-distance * distance / (2 * sigma * sigma));
  }
  return taps;
}

std::vector<double> box_taps(std::size_t size) {
  std::vector<double> taps(size, 1);
  return taps;
}

std::vector<double> identity_taps(std::size_t size) {
  std::vector<double> taps(size);
  taps[size / 2] = 1;
  return taps;
}

/// Filters of any size: the product of a column and a row of taps, scaled to sum to 1.
struct SeparableFamily {
  std::string_view name;
  std::vector<double> (*taps)(std::size_t size);
};

constexpr std::array<SeparableFamily, 3> kSeparableFamilies{
    {{"gaussian", gaussian_taps}, {"box", box_taps}, {"identity", identity_taps}}};

std::optional<std::size_t> parse_filter_side(std::string_view text) {
  if (text.find_first_not_of("0123456789") != std::string_view::npos) return std::nullopt;
  const std::int64_t side = parse_integer(text).value_or(0);
  if (side < 1 || side > std::int64_t{detail::kMaxNamedFilterSide}) return std::nullopt;
  return static_cast<std::size_t>(side);
}

std::optional<Array> separable_filter(const SeparableFamily& family, std::string_view size) {
  const std::vector<std::string> sides = split(size, 'x');
  const auto width = parse_filter_side(sides.front());
  const auto height = parse_filter_side(sides.back());
  if (sides.size() > 2 || !width || !height) return std::nullopt;
  const std::vector<double> row = family.taps(*width);
  const std::vector<double> column = family.taps(*height);
  const double sum = std::accumulate(row.begin(), row.end(), 0.0) *
                     std::accumulate(column.begin(), column.end(), 0.0);
  Array weights = Array::zeros(ElementType::fp64, {*height, *width});
  for (std::size_t i = 0; i < weights.count(); ++i) {
    weights.set(i, column[i / *width] * row[i % *width] / sum);
  }
  return weights;
}

}  // namespace

std::optional<Array> detail::named_filter(std::string_view name) {
  std::string wanted = to_lower(name);
  std::ranges::replace(wanted, '_', '-');
  for (const FixedFilter& filter : kFixedFilters) {
    if (filter.name != wanted) continue;
    Array weights = Array::zeros(ElementType::fp64, {3, 3});
    for (std::size_t i = 0; i < weights.count(); ++i) weights.set(i, filter.weights.at(i));
    return weights;
  }
  for (const SeparableFamily& family : kSeparableFamilies) {
    if (wanted.starts_with(family.name)) {
      return separable_filter(family, wanted.substr(family.name.size()));
    }
  }
  return std::nullopt;
}

bool is_filter_name(std::string_view text) {
  return detail::named_filter(text).has_value();
}

std::vector<std::string> filter_name_examples() {
  std::vector<std::string> names{"gaussian5", "box3", "box3x7", "identity3"};
  for (const FixedFilter& filter : kFixedFilters) names.emplace_back(filter.name);
  return names;
}

}  // namespace cltune
