#include <filesystem>

#include "tests/helpers/errors.hpp"
#include "tests/helpers/problems.hpp"
#include "tuner/space/catalogue.hpp"
#include "tuner/space/planner.hpp"
#include "tuner/support/embedded.hpp"

namespace cltune {

TEST_CASE("every embedded problem file parses and has configs") {
  for (const auto& [path, text] : embedded_files()) {
    const std::filesystem::path folder = std::filesystem::path(path).parent_path();
    if (folder != "spaces" && folder != "spaces/probes") continue;
    const Problem problem = load_embedded_problem(std::string(path));
    CHECK(testing::all_configs(testing::space_of(problem)).size() > 0);
  }
}

TEST_CASE("a mistake in a problem file is named with its place") {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {R"({"paramters": {}})", R"(did you mean "parameters"?)"},
      {R"({"format": 2})", "needs a newer release"},
      {R"({"parameters": {"GROUP": [8, 8]}})", "8 is listed twice"},
      {R"({"parameters": {"a b": [1]}})", "is no name"},
      {R"({"derived": {"GROUP": "1"}})", "already declared"},
      {R"({"derived": {"TWICE": "2 * length"}})", "known at run time"},
      {R"({"constraints": ["GRUOP > 1"]})", R"(did you mean "GROUP"?)"},
      {R"({"buffers": {"output": {"shape": ["GROUP"]}}})", "the same for every config"},
      {R"({"buffers": {"output": {"role": "input"}}})", "no buffer is an output"},
      {R"({"buffers": {"output": {"type": "fp33"}}})", "unknown type"},
      {R"({"baseline": {"GROPU": 8}})", "GROPU"},
      {R"({"launches": [{"kernel": "k", "global": [1], "arguments": ["length"]}]})",
       "a scalar is written with its type"},
      {R"({"launches": [{"kernel": "k", "global": [1], "local": [1, 1], "arguments": []}]})",
       "has 2 dimensions"},
      {R"({"reference": "kernel"})", "expected \"baseline\""}};
  for (const auto& mistake : mistakes) {
    const std::string message =
        testing::error_of([&] { testing::doubling_problem(mistake.first); });
    testing::check_contains(message, "double.json:");
    testing::check_contains(message, mistake.second);
  }
}

}  // namespace cltune
