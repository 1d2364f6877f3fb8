#include "tuner/io/sample_image.hpp"

#include <algorithm>

#include "tests/helpers/errors.hpp"
#include "tests/io/samples.hpp"

namespace cltune::testing {

TEST_CASE("the sample is a repeatable RGB picture with dark and light parts") {
  const ArrayFile image = make_sample_image(64, 48);
  CHECK(image.array.shape == Shape{48, 64, 3});
  CHECK(image.array.type == ElementType::u8);
  CHECK(image.full_scale == 255);
  const Values values = values_of(image.array);
  CHECK(values == values_of(make_sample_image(64, 48).array));
  CHECK(std::ranges::min(values) < 40);
  CHECK(std::ranges::max(values) > 240);
}

TEST_CASE("the sample takes any size but an empty or absurd one") {
  CHECK(make_sample_image(1, 1).array.count() == 3);
  check_contains(error_of([] { (void)make_sample_image(0, 4); }), "empty");
  check_contains(error_of([] { (void)make_sample_image(1000000, 1000000); }), "over the limit");
}

}  // namespace cltune::testing
