#include "tuner/support/text.hpp"

#include <doctest/doctest.h>

#include "tests/helpers/property.hpp"

namespace cltune {

TEST_CASE("text is the same however it was saved") {
  using namespace std::string_literals;
  CHECK(normalise_text("\xEF\xBB\xBF"
                       "a\r\nb\rc\n") == "a\nb\nc\n");
  CHECK(normalise_text("\xFF\xFE\xE9\0\r\0\n\0\x3D\xD8\x00\xDE"s) == "é\n😀");
  CHECK(normalise_text("\xFE\xFF\0\xE9"s) == "é");
}

TEST_CASE("numbers are parsed whole or not at all") {
  CHECK(parse_real("+1e-3") == 1e-3);
  CHECK_FALSE(parse_integer("12x"));
  CHECK_FALSE(parse_integer("99999999999999999999"));
  testing::check_property(100, [](std::int64_t number) {
    RC_ASSERT(parse_integer(std::to_string(number)).value() == number);
  });
}

TEST_CASE("a near miss gets one suggestion, a far one the list") {
  CHECK(suggest("paramters", {"buffers", "parameters"}) == "; did you mean \"parameters\"?");
  CHECK(suggest("zzz", {"cpu", "gpu"}) == "; the choices are cpu, gpu");
}

}  // namespace cltune
