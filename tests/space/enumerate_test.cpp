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

TEST_CASE("listing agrees with testing each config, whatever the constraint") {
  // Each kind of operator that runs in columns, with text, reals, huge numbers and failures.
  const std::vector<std::string> terms{"A", "B", "C", "3", "-2", "0.5", "2 ** 52", "sum"};
  const std::vector<std::string> forms{"({0} + {1})",
                                       "({0} - {1})",
                                       "({0} * {1})",
                                       "({0} / {1})",
                                       "({0} // {1})",
                                       "({0} % {1})",
                                       "({0} < {1})",
                                       "({0} == {1})",
                                       "({0} and {1})",
                                       "({0} or not {1})",
                                       "min({0}, -{1})",
                                       "max(abs({0}), {1})",
                                       "ceil_div({0}, {1})",
                                       "round_up({0}, {1})",
                                       "({0} ** 2 >= {1})",
                                       "(0 < {0} <= {1})",
                                       "({0} in [1, 4] ? {1} : C)",
                                       "(MODE == 'x' ? {0} : {1})",
                                       "(int({0}) & 1 or {1})"};
  const std::function<std::string(int)> formula = [&](int depth) {
    if (depth == 0) return *rc::gen::elementOf(terms);
    const std::string form = *rc::gen::elementOf(forms);
    const std::string left = formula(depth - 1);
    return fmt::format(fmt::runtime(form), left, formula(*rc::gen::inRange(0, depth)));
  };
  testing::check_property(300, [&] {
    const Json changes{
        {"parameters",
         {{"GROUP", {8}},
          {"PER_ITEM", {1}},
          {"MODE", {"x", "y"}},
          {"A", {-3, 0, 1, 4}},
          {"B", {-1, 2, 7}},
          {"C", {0.25, 1, 6}}}},
        {"derived", {{"sum", "A + B"}}},
        {"constraints", {"A != 0 or C > 6", "C > 0 and " + formula(*rc::gen::inRange(1, 4))}}};
    const Problem problem = testing::doubling_problem(changes.dump());
    const Space space = testing::space_of(problem);
    std::vector<Config> expected;
    const std::string error = testing::error_of([&] {
      for (int i = 0; i < 2 * 4 * 3 * 3; ++i) {
        const Config config{0,
                            0,
                            std::uint16_t(i / 36),
                            std::uint16_t(i / 9 % 4),
                            std::uint16_t(i / 3 % 3),
                            std::uint16_t(i % 3)};
        if (space.broken_by(config) == nullptr) expected.push_back(config);
      }
    });
    if (!error.empty() || expected.empty()) {
      RC_ASSERT_THROWS_AS(testing::all_configs(space), InputError);
      return;
    }
    const ConfigList listed = testing::all_configs(space);
    RC_ASSERT(listed.size() == expected.size());
    for (std::size_t i = 0; i < listed.size(); ++i) RC_ASSERT(listed.at(i) == expected[i]);
  });
}

TEST_CASE("a space too large to list is sampled evenly, and its size estimated") {
  Json changes{{"constraints", {"P13 <= P14", "(P0 + P7) % 4 == 0 or P0 == 9"}},
               {"parameters", {{"GROUP", {8}}, {"PER_ITEM", {1}}}}};
  for (int i = 0; i < 15; ++i) changes["parameters"][fmt::format("P{}", i)] = "range(10)";
  const Problem problem = testing::doubling_problem(changes.dump());
  const Space space = testing::space_of(problem);
  const ConfigSet set = find_configs(space, Narrowing(space, {}));
  REQUIRE(set.is_sampled());
  CHECK(set.size() == doctest::Approx(1e15 * 0.55 * 0.33).epsilon(0.02));
  double nines = 0;
  for (std::size_t i = 0; i < set.listed.size(); ++i) {
    REQUIRE(set.contains(set.listed[i]));
    nines += set.listed[i][2] == 9 ? 1 : 0;
  }
  CHECK(nines / static_cast<double>(set.listed.size()) == doctest::Approx(10.0 / 33).epsilon(0.03));
  CHECK_THROWS_AS(testing::all_configs(space), InputError);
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
