#include "tuner/network/classes.hpp"

#include <cmath>

#include "tests/helpers/errors.hpp"

namespace cltune {

TEST_CASE("labels are read from lines, lists and maps") {
  for (const char* text :
       {"[cat]\n dog, hound \n\n", R"(["[cat]", "dog, hound"])",
        R"({"1": "dog, hound", "0": "[cat]"})", R"({"dog, hound": 1, "[cat]": 0})",
        R"({"0": ["n01", "[cat]"], "1": ["n02", "dog, hound"]})",
        R"({"id2label": {"0": "[cat]", "1": "dog, hound"}, "model_type": "resnet"})"}) {
    CHECK(parse_labels(text, "labels") == std::vector<std::string>{"[cat]", "dog, hound"});
  }
}

TEST_CASE("labels that leave a class in doubt are refused") {
  for (const char* text : {"", "[]", R"({"1": "a", "2": "b"})", R"({"a": 0, "b": 0})", "[\"a\""}) {
    testing::check_contains(testing::error_of([&] { (void)parse_labels(text, "names"); }), "names");
  }
}

TEST_CASE("classes are ranked in each row, with huge scores and NaN") {
  const Network network{.tensors = {{"y", ElementType::fp32, 6}},
                        .outputs = {{"y", 0, {2, 3, 1, 1}}}};
  Array scores = Array::zeros(ElementType::fp32, {2, 3, 1, 1});
  std::size_t index = 0;
  for (const double score : {1000.0, 1001.0, -5.0, std::nan(""), 1.0, 2.0}) {
    scores.set(index++, score);
  }
  const auto top = top_classes(network, scores, 9);
  REQUIRE(top.size() == 2);
  REQUIRE(top[0].size() == 3);
  CHECK(top[0][0].index == 1);
  CHECK(top[0][0].probability == doctest::Approx(1 / (1 + std::exp(-1))));
  CHECK(top[1][0].index == 2);
  CHECK(top[1][2].index == 0);
}

}  // namespace cltune
