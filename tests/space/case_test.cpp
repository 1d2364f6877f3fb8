#include "tuner/space/case.hpp"

#include "tests/helpers/errors.hpp"
#include "tuner/space/catalogue.hpp"

namespace cltune {
namespace {

std::vector<std::string> conv2d_cases(const std::vector<Setting>& settings) {
  std::vector<std::string> texts;
  for (const Case& the_case : select_cases(load_problem("conv2d").case_fields, settings)) {
    texts.push_back(describe_values(the_case));
  }
  return texts;
}

}  // namespace

TEST_CASE("case values are taken as people type them, each once") {
  CHECK(
      conv2d_cases({{"filter", {"2..5", "3X7", "5"}}, {"precision", {"Half"}}, {"size", {"64"}}}) ==
      std::vector<std::string>{"3x3 fp16 64x64 zero", "5x5 fp16 64x64 zero",
                               "3x7 fp16 64x64 zero"});
  CHECK(conv2d_cases({}).size() == 5);
}

TEST_CASE("a bad case value names the field and what it takes") {
  for (const char* text : {"0", "32", "3x", "3x3x3", "-1", "", "five", "3..99", "1e1"}) {
    testing::check_contains(testing::error_of([&] {
                              conv2d_cases({{"filter", {text}}});
                            }),
                            "it takes 1x1 to 31x31");
  }
  testing::check_contains(testing::error_of([] {
                            conv2d_cases({{"filter", {"9..3"}}});
                          }),
                          "no odd size");
  testing::check_contains(testing::error_of([] {
                            conv2d_cases({{"border", {"wrap"}}});
                          }),
                          "zero, replicate, reflect, valid");
}

}  // namespace cltune
