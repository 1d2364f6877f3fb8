#include <doctest/doctest.h>

#include "tests/helpers/errors.hpp"
#include "tests/helpers/problems.hpp"
#include "tuner/space/planner.hpp"
#include "tuner/support/text.hpp"

namespace cltune {
namespace {

using testing::check_contains;

/// `changes` is a JSON merge patch.
Problem t1_problem(const std::string& changes = "{}") {
  Json file = Json::parse(R"json({
    "ConfigurationSpace": {
      "TuningParameters": [
        {"Name": "G", "Type": "int", "Values": "[2**i for i in range(3, 5)] + [32]", "Default": 16},
        {"Name": "step", "Type": "int", "Values": [3, 5], "Default": [5]}],
      "Conditions": [{"Parameters": ["G"], "Expression": "48 % (G / 2) == 0 and G * step < 99"}]},
    "KernelSpecification": {
      "Language": "OpenCL", "KernelName": "k", "KernelFile": "k.cl",
      "GlobalSize": {"X": "960 // step", "Y": "1"}, "LocalSize": {"X": "G"},
      "Arguments": [{"Name": "out", "Type": "float", "MemoryType": "Vector", "Size": 8}]}})json");
  file.merge_patch(Json::parse(changes));
  const auto source = [](const std::string& name, const auto& /*folders*/) {
    if (name != "k.cl" && name != "../above.cl") throw InputError("there is no file {}", name);
    return std::string("#if kernel_tuner && grid_size_x\n#endif\n");
  };
  const auto data = [](const std::string& name, bool /*is_raw*/) {
    return DataFile::holding(name, Array::zeros(ElementType::u8, {32}));
  };
  return parse_problem(file.dump(1), "t1.json", {source, data});
}

Problem t1_with_kernel(const std::string& fields) {
  return t1_problem(R"({"KernelSpecification": {)" + fields + "}}");
}

/// With one vector, "out", which has these fields too.
Problem t1_with_vector(const std::string& fields, const std::string& reference = "") {
  return t1_with_kernel(fmt::format(
      R"("ProblemSize": [10, 20], "ReferenceArguments": [{}],
         "Arguments": [{{"Name": "out", "Type": "float", "MemoryType": "Vector", "Size": 8, {}}}])",
      reference.empty() ? "" : R"({"TargetName": "out", )" + reference + "}", fields));
}

/// Of the config G=8 step=3.
Plan first_t1_plan(const Problem& problem) {
  REQUIRE(problem.obstacle == "");
  const Space space = testing::space_of(problem);
  return plan_of(space, testing::all_configs(space)[0]);
}

TEST_CASE("a T1 file gives its space, baseline and macros under its own names") {
  const Problem problem = t1_problem();
  CHECK(testing::all_configs(testing::space_of(problem)).size() == 5);
  CHECK(describe(problem.baseline) == "G=16 step=5");
  CHECK(first_t1_plan(problem).program.macros == "#define G 8\n#define step 3\n");
  CHECK(problem.notes.empty());
  CHECK(problem.verification() == Verification::none);
}

TEST_CASE("a T1 launch is in work-items, in work-groups, or a divided problem") {
  using Sizes = std::vector<std::size_t>;
  const auto global = [](const std::string& fields) {
    return first_t1_plan(t1_with_kernel(fields)).launches.at(0).global;
  };
  CHECK(global("") == Sizes{320});
  CHECK(global(R"("GlobalSizeType": "CUDA", "GlobalSize": {"X": "step + 1"})") == Sizes{32});
  CHECK(global(R"("GlobalSize": {"X": "25 / step", "Z": 2})") == Sizes{16, 1, 2});
  CHECK(global(R"("ProblemSize": [100, 7], "GridDivX": ["G", "step"])") == Sizes{40, 7});
  CHECK(global(R"("ProblemSize": 100, "GlobalSize": null)") == Sizes{104});
  CHECK(global(R"("ProblemSize": [64], "GlobalSize": {"X": "ProblemSize[0] // 2"})") == Sizes{32});
  check_contains(
      first_t1_plan(t1_with_kernel(R"("ProblemSize": 100, "GlobalSize": null)")).program.macros,
      "#define grid_size_x 13\n#define kernel_tuner 1\n");
  CHECK(t1_with_kernel(R"("KernelFile": "above.cl")").obstacle == "");
}

TEST_CASE("T1 vectors get their sizes, data and tolerances") {
  const auto buffer = [](const std::string& fields, const std::string& reference = "") {
    return first_t1_plan(t1_with_vector(fields, reference)).buffers.at(0);
  };
  CHECK(buffer(R"("Size": "ProblemSize[1] + max(step) - 1")").count() == 24);
  CHECK(buffer(R"("Type": "int8")").bytes() == 8);
  CHECK(buffer(R"("Type": "float8")").bytes() == 256);
  CHECK(buffer(R"("Size": null, "FillType": "BinaryRaw", "DataSource": "a")").count() == 8);
  CHECK(buffer(R"("FillType": "Random", "FillValue": 40)").data == std::vector<double>{0, 40});
  CHECK(buffer(R"("FillType": "Generator", "DataSource": "i / 2")").initial.make().get(3) == 1.5);
  const BufferPlan checked = buffer(R"("FillValue": 4)", R"("FillType": "Constant", "FillValue": 7,
      "ValidationMethod": "SideBySideRelativeComparison", "ValidationThreshold": 0.25)");
  CHECK(checked.initial.make().get(7) == 4);
  CHECK(checked.expected.make().get(7) == 7);
  CHECK(checked.relative_tolerance == 0.25);
}

TEST_CASE("a T1 search and budget become advice") {
  const Problem problem = t1_problem(R"({
    "Search": {"Name": "genetic_algorithm", "Attributes": [{"Name": "popsize", "Value": 9},
                                                           {"Name": "max_fevals", "Value": 30}]},
    "Budget": [{"Type": "ConfigurationCount", "BudgetValue": 50},
               {"Type": "TuningDuration", "BudgetValue": 2.5},
               {"Type": "ConfigurationFraction", "BudgetValue": 0.5}]})");
  CHECK(problem.advice.strategy == "genetic");
  CHECK(problem.advice.trials == 30);
  CHECK(problem.advice.seconds == 2.5);
  CHECK(problem.advice.fraction == 0.5);
  check_contains(join(problem.notes), "\"popsize\" has no effect");
}

TEST_CASE("a T1 file may ask for the least energy") {
  for (const auto& [general, objective] : std::map<std::string, std::string>{
           {R"({"Objective": "Energy"})", "energy"},
           {R"({"Objective": "GFLOPS/W", "Minimize": false})", "energy"},
           {R"({"Objective": "edp"})", "edp"},
           {R"({"Objective": "GFLOPs"})", ""}}) {
    const Problem problem = t1_problem(R"({"General": )" + general + "}");
    CHECK(problem.obstacle == "");
    CHECK(problem.advice.objective == objective);
  }
}

TEST_CASE("a T1 field without effect is named") {
  const Problem problem = t1_with_kernel(R"("SharedMemory": 64, "Misc": {}, "Stream": null)");
  REQUIRE(problem.notes.size() == 1);
  check_contains(problem.notes[0], "KernelSpecification.Misc (line ");
  check_contains(problem.notes[0], "KernelSpecification.SharedMemory (line ");
  CHECK(problem.obstacle == "");
}

TEST_CASE("a T1 kernel that cannot be run is named with its place, and its space still counts") {
  const std::vector<std::pair<Problem, std::string>> examples{
      {t1_problem(R"({"KernelSpecification": null})"), "\"KernelSpecification\" is missing"},
      {t1_problem(R"({"General": {"Objective": "power"}})"), "only time, energy or edp"},
      {t1_problem(R"({"General": {"Minimize": false}})"), "the slowest config"},
      {t1_problem(R"({"Budgets": []})"), "did you mean \"Budget\""},
      {t1_with_kernel(R"("Language": "CUDA")"), "Language: only OpenCL"},
      {t1_with_kernel(R"("KernelFile": "gone.cl")"), "KernelFile: there is no file gone.cl"},
      {t1_with_kernel(R"("LocalSize": {"X": "H"})"), "LocalSize.X: in \"H\""},
      {t1_with_kernel(R"("GridDivX": ["G"])"), "\"ProblemSize\" is missing"},
      {t1_with_kernel(R"("ReferenceArguments": [{"TargetName": "x"}])"), "no vector is named"},
      {t1_with_vector(R"("Type": "custom")"), "Type: \"custom\" is not supported"},
      {t1_with_vector(R"("MemoryType": "Symbol")"), "\"Symbol\" is not supported"},
      {t1_with_vector(R"("FillType": "Script")"), "\"Script\" is not supported"},
      {t1_with_vector(R"("TypeSize": 8)"), "a float has 4 bytes"},
      {t1_with_vector(R"("Size": "2**40")"), "a buffer has 1 to"},
      {t1_with_vector(R"("Size": 9, "FillType": "BinaryRaw", "DataSource": "a")"), "32 bytes"},
      {t1_with_vector(R"("MemoryType": "Scalar", "Type": "uint8", "FillValue": 256)"), "not fit"},
      {t1_with_vector(R"("Size": 8)", R"("FillType": "Random")"), "random values cannot"}};
  for (const auto& [problem, words] : examples) {
    check_contains(problem.obstacle, "t1.json:");
    check_contains(problem.obstacle, words);
    const Space space = testing::space_of(problem);
    const ConfigList configs = testing::all_configs(space);
    CHECK(configs.size() == 5);
    CHECK(plan_of(space, configs[0]).launches.size() == 1);
  }
}

TEST_CASE("a fault in a T1 space is an error at its line") {
  const auto error = [](const std::string& fields) {
    return testing::error_of([&] { t1_problem(R"({"ConfigurationSpace": {)" + fields + "}}"); });
  };
  check_contains(error(R"("Conditions": [{"Expression": "H > 1"}])"),
                 ": ConfigurationSpace.Conditions[0].Expression: in \"H > 1\"");
  check_contains(error(R"("Conditions": null, "Conditons": [])"), "did you mean \"Conditions\"");
  check_contains(error(R"x("TuningParameters": [{"Name": "G", "Values": "range(10**9)"}])x"),
                 "t1.json:6: ConfigurationSpace.TuningParameters[0].Values: in");
}

}  // namespace
}  // namespace cltune
