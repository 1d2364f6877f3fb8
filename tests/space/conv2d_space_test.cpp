#include <doctest/doctest.h>

#include <algorithm>
#include <thread>

#include "tests/helpers/problems.hpp"
#include "tuner/space/catalogue.hpp"
#include "tuner/space/planner.hpp"
#include "tuner/support/child_process.hpp"
#include "tuner/support/files.hpp"

namespace cltune {
namespace {

/// The code that the compiler sees once the macros are gone, and the launch's geometry.
std::string code_and_launch(const Plan& plan) {
  const TemporaryFolder folder;
  write_file(folder / "kernel.c", plan.program.text());
  ChildProcess preprocessor({{CLTUNE_CXX_COMPILER, "-E", "-P", "-x", "c", "-D__NV_CL_C_VERSION",
                              "-D__clang__", folder / "kernel.c", "-o", folder / "kernel.i"}});
  while (!preprocessor.poll()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  REQUIRE(preprocessor.poll()->code == 0);
  return read_file(folder / "kernel.i") + to_text(Json(plan.launches[0].global)) +
         to_text(Json(plan.launches[0].local));
}

/// Two configs that differ only in that the second has the axis's next value.
std::optional<std::pair<Config, Config>> adjacent_pair(const ConfigList& configs, std::size_t axis,
                                                       std::size_t value) {
  for (std::size_t i = configs.size() / 2, end = i + configs.size(); i < end; ++i) {
    if (configs[i % configs.size()][axis] != value) continue;
    Config other = configs.at(i % configs.size());
    ++other[axis];
    if (configs.find(other)) return std::pair(configs.at(i % configs.size()), other);
  }
  return std::nullopt;
}

Target described_target(const std::string& type) {
  Target target = testing::described_gpu();
  target.type = type;
  if (type != "gpu") target.vendor = target.runtime = "intel";
  return target;
}

}  // namespace

TEST_CASE("every value of every conv2d parameter changes the code or the launch") {
  const Problem problem = load_problem("conv2d");
  for (const char* type : {"cpu", "gpu", "fpga"}) {
    const Space space = testing::space_of(problem, {{"filter", {"5"}}}, described_target(type));
    const ConfigList configs = testing::all_configs(space);
    for (std::size_t axis = 0; axis < space.axes().size(); ++axis) {
      for (std::size_t value = 0; value + 1 < space.axes()[axis].values.size(); ++value) {
        INFO(type, " ", space.axes()[axis].name, " ", space.axes()[axis].values[value].to_string());
        const auto pair = adjacent_pair(configs, axis, value);
        REQUIRE(pair.has_value());
        CHECK((code_and_launch(plan_of(space, pair->first)) !=
               code_and_launch(plan_of(space, pair->second))));
      }
    }
  }
}

TEST_CASE("compute units are replicated on FPGAs alone") {
  const Problem problem = load_problem("conv2d");
  for (const std::string type : {"cpu", "gpu", "accelerator", "fpga"}) {
    const Space space = testing::space_of(problem, {}, described_target(type));
    const auto axis = std::ranges::find(space.axes(), "COMPUTE_UNITS", &Axis::name);
    CHECK((axis->values == std::vector<Value>{1}) == (type != "fpga"));
  }
}

}  // namespace cltune
