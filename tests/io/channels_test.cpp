#include "tuner/io/channels.hpp"

#include <doctest/doctest.h>

namespace cltune {

TEST_CASE("opacity is set aside, and comes back cropped to the new colours") {
  ArrayFile file{Array::zeros(ElementType::u8, {3, 4, 2}), true, true, 255};
  for (std::size_t i = 0; i < file.array.count(); ++i) file.array.set(i, static_cast<double>(i));
  CHECK(colours_of(file).get(5) == 10);

  const ArrayFile merged = with_colours(file, Array::zeros(ElementType::fp32, {1, 3, 1}));
  CHECK(merged.has_alpha);
  CHECK(merged.array.shape == std::vector<std::size_t>{1, 3, 2});
  CHECK(merged.array.get(0) == 0);
  CHECK(merged.array.get(1) == file.array.get((1 * 4 + 1) * 2 + 1));
}

}  // namespace cltune
