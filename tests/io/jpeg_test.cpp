#include <cmath>

#include "tests/helpers/errors.hpp"
#include "tests/io/samples.hpp"
#include "tuner/io/sample_image.hpp"

namespace cltune::testing {

TEST_CASE("JPEG stays close to the picture") {
  const ArrayFile image = make_sample_image(161, 97);
  const Array back = decoded(encoded(".jpeg", image)).array;
  REQUIRE(back.shape == image.array.shape);
  double error = 0;
  for (std::size_t i = 0; i < back.count(); ++i)
    error += std::abs(back.get(i) - image.array.get(i));
  CHECK(error / static_cast<double>(back.count()) < 3);
}

TEST_CASE("16 bits are rescaled for JPEG") {
  const ArrayFile deep{.array = array_of({1, 1}, {25700}), .full_scale = 65535};
  CHECK(values_of(decoded(encoded(".jpg", deep)).array) == Values{100});
}

TEST_CASE("the EXIF orientation is applied, in either byte order") {
  const std::string plain = encoded(".jpg", {array_of({2, 3}, {0, 50, 100, 150, 200, 250})});
  const std::vector<Values> upright{{0, 1, 2, 3, 4, 5}, {2, 1, 0, 5, 4, 3}, {5, 4, 3, 2, 1, 0},
                                    {3, 4, 5, 0, 1, 2}, {0, 3, 1, 4, 2, 5}, {3, 0, 4, 1, 5, 2},
                                    {5, 2, 4, 1, 3, 0}, {2, 5, 1, 4, 0, 3}};
  for (char turn = 1; turn <= 8; ++turn) {
    const std::string big{'M', 'M', 0, 42, 0, 0, 0, 8, 0, 1, 1, 0x12, 0, 3, 0, 0, 0, 1, 0, turn};
    const std::string little{'I', 'I', 42, 0, 8, 0, 0, 0, 1, 0, 0x12, 1, 3, 0, 1, 0, 0, 0, turn, 0};
    for (const std::string& tiff : {big, little}) {
      const std::string marker{'\xFF', '\xE1', 0, 28, 'E', 'x', 'i', 'f', 0, 0};
      const Array image = decoded(std::string(plain).insert(2, marker + tiff)).array;
      Values steps = values_of(image);
      for (double& step : steps) step = std::round(step / 50);
      CHECK(image.shape == (turn < 5 ? Shape{2, 3} : Shape{3, 2}));
      CHECK(steps == upright[turn - 1]);
    }
  }
}

TEST_CASE("a JPEG with missing data is refused, not padded with grey") {
  std::string bytes = encoded(".jpg", make_sample_image(64, 64));
  const std::string gap = bytes.substr(0, bytes.size() - 400) + "\xFF\xD9";
  check_contains(error_of([&] { decoded(gap); }), "premature end");
  bytes.replace(bytes.find("\xFF\xC0") + 5, 4, "\x75\x30\x75\x30");
  check_contains(error_of([&] { decoded(bytes); }), "cannot hold 30000x30000");
}

}  // namespace cltune::testing
