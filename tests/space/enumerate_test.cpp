#include "tests/helpers/errors.hpp"
#include "tests/helpers/problems.hpp"
#include "tests/helpers/property.hpp"

namespace cltune {

TEST_CASE("listing gives exactly the combinations that meet the constraints, in order") {
  testing::check_property(30, [] {
    const int most = *rc::gen::inRange(8, 300);
    const int divisor = *rc::gen::inRange(1, 4);
    const Problem problem = testing::doubling_problem(fmt::format(
        R"x({{"parameters": {{"SPLIT": "range(4)"}}, "derived": {{"share": "GROUP // SPLIT"}},
            "constraints": ["SPLIT > 0", "share * PER_ITEM <= {}", "SPLIT % {} == 0"]}})x",
        most, divisor));
    const Space space = testing::space_of(problem);
    const ConfigList listed = testing::all_configs(space);
    std::size_t expected = 0;
    for (int i = 0; i < 4 * 3 * 4; ++i) {
      const Config config{std::uint16_t(i / 12), std::uint16_t(i / 4 % 3), std::uint16_t(i % 4)};
      const int split = config[2];
      const bool is_valid =
          split > 0 && ((8 << config[0]) / split << config[1]) <= most && split % divisor == 0;
      RC_ASSERT((space.broken_by(config) == nullptr) == is_valid);
      RC_ASSERT(listed.find(config).has_value() == is_valid);
      if (is_valid) RC_ASSERT(listed.at(expected++) == config);
    }
    RC_ASSERT(listed.size() == expected);
  });
}

TEST_CASE("narrowing keeps the values set, and an empty space names its constraint") {
  const Problem problem = testing::doubling_problem();
  const Space space = testing::space_of(problem);
  const auto list = [&](const std::vector<Setting>& settings) {
    return list_configs(space, Narrowing(space, settings));
  };
  CHECK(list({{"GROUP", {"8", "64"}}}).size() == 5);
  testing::check_contains(testing::error_of([&] { list({{"GROUP", {"7"}}}); }), "8, 16, 32, 64");
  testing::check_contains(testing::error_of([&] {
                            list({{"GROUP", {"64"}}, {"PER_ITEM", {"4"}}});
                          }),
                          "too much for one group");
}

TEST_CASE("the nearest config keeps names, and gives way by the least ratio") {
  const Problem problem = testing::doubling_problem(
      R"({"parameters": {"MODE": ["plain", "staged"]},
          "constraints": ["MODE == 'plain' or GROUP <= 16"]})");
  const Space space = testing::space_of(problem);
  const Config nearest = nearest_configs(space.axes(), testing::all_configs(space),
                                         {{"GROUP", 64}, {"MODE", "staged"}}, 1)[0];
  CHECK(describe(values_of(space.axes(), nearest)) == "GROUP=16 PER_ITEM=1 MODE=staged");
}

}  // namespace cltune
