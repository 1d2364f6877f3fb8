#include "tests/helpers/errors.hpp"
#include "tests/io/samples.hpp"

namespace cltune::testing {

TEST_CASE("PGM and PPM are read as text and as binary") {
  const ArrayFile grey = decoded("P2 # a note\r\n2 # another\n1\n1023\n7 1000");
  CHECK(values_of(grey.array) == Values{7, 1000});
  CHECK(grey.full_scale == 1023);
  CHECK(grey.array.type == ElementType::u16);
  CHECK(decoded("P3 1 1 255 1 2 3\n").array.shape == Shape{1, 1, 3});
  CHECK(values_of(decoded("P5 1 1 65535\n\1\2").array) == Values{258});
  CHECK(values_of(decoded("P5 2 1 255\n\n#").array) == Values{10, 35});
  CHECK(values_of(decoded("P5\r\n2 1\r\n255\r\n\1\2").array) == Values{1, 2});
}

TEST_CASE("grey fills a PPM's three channels") {
  CHECK(encoded(".ppm", {array_of({1, 2}, {'a', 'b'})}) == "P6\n2 1\n255\naaabbb");
}

TEST_CASE("damaged PGMs are refused") {
  const auto refusal = [](const char* bytes) { return error_of([&] { decoded(bytes); }); };
  check_contains(refusal("P2 2 2 255 100 200 30"), "truncated");
  check_contains(refusal("P5 30000 30000 255\nabc"), "truncated");
  check_contains(refusal("P5 4000000000 4000000000 255\nabc"), "over the limit");
  check_contains(refusal("P5 0 1 255\n"), "empty");
  check_contains(refusal("P5 -1 1 255\n"), "the width");
  check_contains(refusal("P5 1 1 0\na"), "maxval is 0");
  check_contains(refusal("P5 1 1 15\na"), "over the maxval");
  check_contains(refusal("P2 1 1 255 1.5"), "a sample");
}

}  // namespace cltune::testing
