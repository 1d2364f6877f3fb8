#include "tuner/support/element.hpp"

#include <doctest/doctest.h>

#include <array>
#include <bit>
#include <cmath>

namespace cltune {
namespace {

double half_value(int bits) {
  const auto bytes = std::bit_cast<std::array<std::byte, 2>>(static_cast<std::uint16_t>(bits));
  return load_element(ElementType::fp16, bytes.data());
}

int half_bits(double value) {
  std::array<std::byte, 2> bytes{};
  store_element(ElementType::fp16, value, bytes.data());
  return std::bit_cast<std::uint16_t>(bytes);
}

double stored_as(ElementType type, double value) {
  std::array<std::byte, 8> bytes{};
  store_element(type, value, bytes.data());
  return load_element(type, bytes.data());
}

TEST_CASE("every half round-trips") {
  for (int bits = 0; bits < 65536; ++bits) {
    const bool is_nan = (bits & 0x7FFF) > 0x7C00;
    REQUIRE(std::isnan(half_value(bits)) == is_nan);
    if (is_nan) {
      REQUIRE(std::isnan(half_value(half_bits(half_value(bits)))));
    } else {
      REQUIRE(half_bits(half_value(bits)) == bits);
    }
  }
}

TEST_CASE("halves have their IEEE 754 values") {
  CHECK(half_value(0x0001) == 0x1p-24);
  CHECK(half_value(0x0400) == 0x1p-14);
  CHECK(half_value(0x3C00) == 1);
  CHECK(half_value(0xC100) == -2.5);
  CHECK(half_value(0x7BFF) == 65504);
  CHECK(half_value(0xFC00) == -HUGE_VAL);
}

TEST_CASE("halves round to nearest, ties to even") {
  for (int bits = 0; bits < 0x7BFF; ++bits) {
    const double tie = (half_value(bits) + half_value(bits + 1)) / 2;
    REQUIRE(half_bits(tie) == bits + bits % 2);
    REQUIRE(half_bits(std::nextafter(tie, 0.0)) == bits);
    REQUIRE(half_bits(std::nextafter(tie, HUGE_VAL)) == bits + 1);
  }
  CHECK(half_bits(65519.9) == 0x7BFF);
  CHECK(half_bits(65520) == 0x7C00);
  CHECK(half_bits(-1e300) == 0xFC00);
  CHECK(half_bits(-1e-300) == 0x8000);
}

TEST_CASE("integer elements round to even, saturate and take NaN as zero") {
  CHECK(stored_as(ElementType::u8, 2.5) == 2);
  CHECK(stored_as(ElementType::i16, -3.5) == -4);
  CHECK(stored_as(ElementType::u8, 255.5) == 255);
  CHECK(stored_as(ElementType::u32, -1) == 0);
  CHECK(stored_as(ElementType::i8, -HUGE_VAL) == -128);
  CHECK(stored_as(ElementType::i64, 1e30) == 0x1p63);
  CHECK(stored_as(ElementType::u64, 1e30) == 0x1p64);
  CHECK(stored_as(ElementType::i32, std::nan("")) == 0);
}

TEST_CASE("element types parse from both of their names") {
  for (const std::string& name : element_type_names()) {
    const ElementType type = parse_element_type(name).value();
    CHECK(name_of(type) == name);
    CHECK(parse_element_type(opencl_name_of(type)) == type);
    CHECK(name.ends_with(std::to_string(8 * size_of(type))));
    CHECK(is_floating(type) == name.starts_with("fp"));
  }
  CHECK(parse_element_type("FP16") == ElementType::fp16);
  CHECK_FALSE(parse_element_type("fp8"));
}

}  // namespace
}  // namespace cltune
