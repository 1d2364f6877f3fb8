#include "tuner/support/element.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "tuner/support/text.hpp"

namespace cltune {
namespace {

template <typename Number>
double load_as(const std::byte* from) {
  Number number{};
  std::memcpy(&number, from, sizeof number);
  return static_cast<double>(number);
}

template <typename Number>
void store_as(double value, std::byte* to) {
  using Limits = std::numeric_limits<Number>;
  Number number{};
  if constexpr (std::is_floating_point_v<Number>) {
    number = static_cast<Number>(value);
  } else if (value >= static_cast<double>(Limits::max())) {
    number = Limits::max();
  } else if (value <= static_cast<double>(Limits::min())) {
    number = Limits::min();
  } else if (!std::isnan(value)) {
    number = static_cast<Number>(std::nearbyint(value));
  }
  std::memcpy(to, &number, sizeof number);
}

// IEEE 754 binary16: a sign, 5 exponent bits with bias 15, and 10 fraction bits.
double load_half(const std::byte* from) {
  const auto bits = static_cast<int>(load_as<std::uint16_t>(from));
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  double magnitude = std::ldexp(exponent > 0 ? 1024 + fraction : 2 * fraction, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? HUGE_VAL : std::nan("");
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

void store_half(double value, std::byte* to) {
  constexpr double kInfinity = 0x7C00;
  double bits = std::isnan(value) ? 0x7E00 : kInfinity;
  if (std::isfinite(value)) {
    const int exponent = value == 0 ? -14 : std::max(std::ilogb(value), -14);
    // A fraction that rounds up to 2048 carries into the exponent, as it should.
    const double steps = std::nearbyint(std::ldexp(std::abs(value), 10 - exponent));
    bits = std::min(1024.0 * (exponent + 14) + steps, kInfinity);
  }
  store_as<std::uint16_t>(bits + (std::signbit(value) ? 0x8000 : 0), to);
}

struct ElementTraits {
  std::string_view name;
  std::string_view opencl_name;
  std::size_t bytes;
  double (*load)(const std::byte*);
  void (*store)(double, std::byte*);
};

template <typename Number>
constexpr ElementTraits traits_of(std::string_view name, std::string_view opencl_name) {
  return {name, opencl_name, sizeof(Number), load_as<Number>, store_as<Number>};
}

// In the order of ElementType.
constexpr std::array kElementTraits{traits_of<std::int8_t>("i8", "char"),
                                    traits_of<std::uint8_t>("u8", "uchar"),
                                    traits_of<std::int16_t>("i16", "short"),
                                    traits_of<std::uint16_t>("u16", "ushort"),
                                    traits_of<std::int32_t>("i32", "int"),
                                    traits_of<std::uint32_t>("u32", "uint"),
                                    traits_of<std::int64_t>("i64", "long"),
                                    traits_of<std::uint64_t>("u64", "ulong"),
                                    ElementTraits{"fp16", "half", 2, load_half, store_half},
                                    traits_of<float>("fp32", "float"),
                                    traits_of<double>("fp64", "double")};

const ElementTraits& traits(ElementType type) {
  return kElementTraits.at(static_cast<std::size_t>(type));
}

}  // namespace

std::optional<ElementType> parse_element_type(std::string_view name) {
  const std::string wanted = to_lower(name);
  for (std::size_t i = 0; i < kElementTraits.size(); ++i) {
    if (wanted == kElementTraits.at(i).name || wanted == kElementTraits.at(i).opencl_name) {
      return static_cast<ElementType>(i);
    }
  }
  return std::nullopt;
}

std::optional<VectorType> parse_vector_type(std::string_view name) {
  if (const auto scalar = parse_element_type(name)) return VectorType{*scalar};
  for (const std::size_t lanes : {2, 3, 4, 8, 16}) {
    const std::string suffix = std::to_string(lanes);
    if (!name.ends_with(suffix)) continue;
    const std::string_view stem = name.substr(0, name.size() - suffix.size());
    const auto element = parse_element_type(stem);
    if (element && opencl_name_of(*element) == stem) return VectorType{*element, lanes};
  }
  return std::nullopt;
}

std::vector<std::string> element_type_names() {
  std::vector<std::string> names;
  names.reserve(kElementTraits.size());
  for (const ElementTraits& entry : kElementTraits) names.emplace_back(entry.name);
  return names;
}

std::string name_of(ElementType type) {
  return std::string(traits(type).name);
}

std::string opencl_name_of(ElementType type) {
  return std::string(traits(type).opencl_name);
}

std::size_t size_of(ElementType type) {
  return traits(type).bytes;
}

bool is_floating(ElementType type) {
  return type >= ElementType::fp16;
}

double load_element(ElementType type, const std::byte* from) {
  return traits(type).load(from);
}

void store_element(ElementType type, double value, std::byte* to) {
  traits(type).store(value, to);
}

}  // namespace cltune
