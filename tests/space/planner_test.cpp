#include "tuner/space/planner.hpp"

#include <cstring>

#include "tests/helpers/errors.hpp"
#include "tests/helpers/problems.hpp"
#include "tuner/space/buffer_data.hpp"

namespace cltune {

TEST_CASE("a plan has the config's macros and whole work-groups, and the reference has neither") {
  const Problem problem = testing::doubling_problem(
      R"({"case": {"mode": {"values": ["fast"]}}, "derived": {"HALF": "GROUP / 2", "quiet": "1"}})");
  const Space space = testing::space_of(problem);
  const Plan plan = plan_of(space, Config{3, 1});
  CHECK(plan.program.macros ==
        "#define MODE fast\n#define MODE_IS_FAST 1\n#define GROUP 64\n#define PER_ITEM 2\n"
        "#define HALF 32.0\n");
  CHECK(plan.launches.at(0).global == std::vector<std::size_t>{512});
  CHECK(reference_plan_of(space).program.macros == "#define MODE fast\n#define MODE_IS_FAST 1\n");
  CHECK(fingerprint_of({Json(plan).get<Plan>()}) == fingerprint_of({plan}));
}

TEST_CASE("launches repeat, variants are chosen, and scratch buffers follow the config") {
  const Problem problem = testing::doubling_problem(R"x({
    "buffers": {"partial": {"role": "scratch", "type": "u32", "shape": ["GROUP"]}},
    "launches": [
      {"kernel": "halve", "repeat": "ceil(log2(length))", "global": ["length >> step"],
       "arguments": ["partial", {"u8": "step"}]},
      {"kernel": "wide", "when": "PER_ITEM > 1", "global": [1], "arguments": []}]})x");
  const Space space = testing::space_of(problem, {{"length", {"8"}}});
  const Plan plan = plan_of(space, Config{1, 0});
  REQUIRE(plan.launches.size() == 3);
  CHECK(plan.launches[2].global[0] == 2);
  CHECK(plan.launches[2].arguments[1].scalar == std::vector<std::uint8_t>{2});
  CHECK(plan.buffers[2].bytes() == 64);
  CHECK(plan_of(space, Config{1, 1}).launches.back().kernel == "wide");
}

TEST_CASE("an exact check has its own size and data, and no tolerance") {
  const Problem problem = testing::doubling_problem(
      R"({"exact": {"data": {"input": {"choice": [-1, 1]}}, "at": [{"length": 37}]}})");
  const Space space = testing::space_of(problem);
  const std::vector<Plan> plans = TrialPlanner(space).candidate(Config{0, 0});
  REQUIRE(plans.size() == 2);
  CHECK(plans[0].buffers[1].relative_tolerance > 0);
  CHECK(plans[1].buffers[1].relative_tolerance == 0);
  CHECK(plans[1].buffers[0].count() == 37);
  CHECK(plans[1].buffers[0].data == std::vector<double>{-1, 1});
}

TEST_CASE("uniform data cover the whole range of a 64-bit type, low bits too") {
  for (const auto& [type, low] : {std::pair(ElementType::u64, 0.0), {ElementType::i64, -0x1p63}}) {
    const Array data = initial_data({.type = type, .shape = {64}, .data = {low, low + 0x1p64}}, 0);
    std::uint64_t any = 0;
    std::uint64_t all = ~any;
    for (std::size_t i = 0; i < data.count(); ++i) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &data.bytes[i * sizeof bits], sizeof bits);
      any |= bits;
      all &= bits;
    }
    CHECK((any & ~all) == ~std::uint64_t{0});
  }
}

TEST_CASE("a value that does not fit its argument or its macro is refused") {
  const auto error_with = [](const std::string& changes) {
    const Problem problem = testing::doubling_problem(changes);
    const Space space = testing::space_of(problem);
    return testing::error_of([&] { (void)plan_of(space, testing::all_configs(space)[0]); });
  };
  testing::check_contains(
      error_with(
          R"({"launches": [{"kernel": "k", "global": [1], "arguments": [{"u8": "length"}]}]})"),
      "1000, which does not fit u8");
  testing::check_contains(error_with(R"({"parameters": {"TEXT": ["a\n#error"]}})"), "TEXT");
}

}  // namespace cltune
